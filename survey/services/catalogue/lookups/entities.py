"""Reading an entity of Wikidata's. Anyone can edit one, so a value that does not fit is left out."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from recommender.readers.tables.cells import MAX_EXTERNAL_ID, tidy
from survey.models.catalogue.films import LONGEST_RUNTIME, TITLE_LENGTH, YEARS

INSTANCE_OF, IMDB, TMDB, TITLE, PUBLISHED, DURATION = "P31", "P345", "P4947", "P1476", "P577", "P2047"
DIRECTOR, CAST, VOICES, COUNTRY, LANGUAGE = "P57", "P161", "P725", "P495", "P364"
GENRE, SUBJECT, SETTING, COLOUR = "P136", "P921", "P840", "P462"
# The classes that films are filed under, and the genre that each implies.
FILM_CLASSES = {
    11424: "",
    24869: "",  # feature film
    506240: "",  # television film
    24862: "short film",
    202866: "animated film",
    29168811: "animated film",
    20650540: "anime film",
    93204: "documentary film",
    226730: "silent film",
}
LANGUAGES = ("en", "mul")  # a name that is the same in most languages is given once, as "mul"
MINUTES_IN = {"Q7727": 1, "Q11574": 1 / 60, "Q25235": 60}
YEAR_PRECISION = 9
LONGEST_ARTICLE = 160  # its address must fit, at up to 12 characters for each
_UNSEEN = re.compile("[\u202a-\u202e\u2066-\u2069\ufeff]")  # these would turn the text around them


def plain_text(value: Any, longest: int = TITLE_LENGTH) -> str:
    """One line without control characters. Empty for anything else, or anything longer."""
    if not isinstance(value, str) or len(value) > longest:
        return ""
    letters = (" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in value)
    return tidy(_UNSEEN.sub("", "".join(letters)))[:longest]


def number_in(value: Any, prefix: str) -> int | None:
    """The 42 of "Q42"."""
    found = isinstance(value, str) and re.fullmatch(f"{prefix}([0-9]{{1,10}})", value)
    return int(found[1]) if found and 0 < int(found[1]) <= MAX_EXTERNAL_ID else None


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


@dataclass(frozen=True)
class Entity:
    number: int
    given: dict[str, Any]

    @property
    def label(self) -> str:
        return next(iter(self._labels()), "")

    @property
    def titles(self) -> list[str]:
        """The English one first, then the original, then aliases."""
        originals = [dig(value, "text") for value in self._values(TITLE)]
        aliases = [
            dig(alias, "value") for code in LANGUAGES for alias in each(dig(self.given, "aliases", code))
        ]
        return list(dict.fromkeys(filter(None, [*self._labels(), *map(plain_text, originals + aliases)])))

    @property
    def is_film(self) -> bool:
        """There are more classes of film than a search can name, and TMDB's id is for films alone."""
        return bool(FILM_CLASSES.keys() & self.items(INSTANCE_OF) or self.tmdb_ids)

    @property
    def imdb_numbers(self) -> list[int]:
        return list(filter(None, (number_in(value, "tt") for value in self._values(IMDB))))

    @property
    def tmdb_ids(self) -> list[int]:
        return list(filter(None, (number_in(value, "") for value in self._values(TMDB))))

    @property
    def years(self) -> list[int]:
        """Of its releases, the earliest first."""
        years = set()
        for value in self._values(PUBLISHED, best_only=False):
            match value:
                case {"time": str(time), "precision": int(precision)} if precision >= YEAR_PRECISION:
                    years.add(number_in(time.partition("-")[0], r"\+") or 0)
        return sorted(year for year in years if year in YEARS)

    @property
    def runtime(self) -> int | None:
        for value in self._values(DURATION):
            with suppress(LookupError, TypeError, ValueError, AttributeError, OverflowError):
                minutes = round(float(value["amount"]) * MINUTES_IN[value["unit"].rpartition("/")[2]])
                if 0 < minutes <= LONGEST_RUNTIME:
                    return minutes
        return None

    @property
    def article(self) -> str:
        return plain_text(dig(self.given, "sitelinks", "enwiki", "title"), LONGEST_ARTICLE)

    def items(self, name: str) -> list[int]:
        """The entities that a property points to, the preferred ones first."""
        numbers = (number_in(dig(value, "id"), "Q") for value in self._values(name, best_only=False))
        return list(dict.fromkeys(filter(None, numbers)))

    def _labels(self) -> list[str]:
        return [text for code in LANGUAGES if (text := plain_text(dig(self.given, "labels", code, "value")))]

    def _values(self, name: str, *, best_only: bool = True) -> Iterator[Any]:
        claims = each(dig(self.given, "claims", name))
        claims = [claim for claim in claims if dig(claim, "mainsnak", "snaktype") == "value"]
        preferred = [claim for claim in claims if claim.get("rank") == "preferred"]
        normal = [claim for claim in claims if claim.get("rank") not in ("preferred", "deprecated")]
        for claim in (preferred or normal) if best_only else preferred + normal:
            yield dig(claim, "mainsnak", "datavalue", "value")
