"""Parsers for one trimmed cell. Each returns its value or raises BadCell."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from recommender.dataset import fold_tag
from recommender.readers.tables.table import BadCell, TooLong

MAX_ID = 64
MAX_TITLE = 500
MAX_TAG = 200
MAX_URL = 2000
MAX_EXTERNAL_ID = 2**31 - 1
MAX_NAMES = 200  # in one cell
MAX_RUNTIME = 6000
MAX_FAME = 10**12

_NO_VALUE = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
_WHOLE = re.compile(r"'?([0-9]+)(?:[.,]00?)?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:(?:[,'’\s][0-9]{3})+(?:\.00?)?|(?:\.[0-9]{3}){2,}(?:,00?)?)")
_IMDB_LINK = re.compile(r"\b(tt[0-9]+)\b")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+")


def is_missing(cell: str) -> bool:
    """Whether a cell for a number, date or address says that there is none."""
    return cell.lower() in _NO_VALUE


def digits(cell: str) -> str | None:
    """The digits of a whole number that a spreadsheet may have dressed up: 4.0, '007 or 1,234."""
    if whole := _WHOLE.fullmatch(cell):
        return whole[1]
    if _GROUPED.fullmatch(cell):
        return re.sub(r"[.,]00?$|\D", "", cell)
    if _SCIENTIFIC.fullmatch(cell):
        raise BadCell("was shortened by a spreadsheet. Format the column as whole numbers and save it again")
    return None


def identifier(cell: str) -> str:
    if not cell:
        raise BadCell("is empty")
    if _within(cell, MAX_ID).isdigit():
        return cell
    return digits(cell) or cell


def _decimal(cell: str) -> float:
    if not re.fullmatch(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?", cell):
        raise BadCell("is not a number")
    return float(cell.replace(",", "."))


def stars_from_ten(cell: str) -> float:
    """A rating out of 10 as stars. There is no zero-star rating, so 0 joins 1 at half a star."""
    value = _decimal(cell)
    if not 0 <= value <= 10 or value % 1:
        raise BadCell("is off the scale: ratings of films with IMDb ids run from 0 to 10 in whole numbers")
    return max(value, 1) / 2


def stars(cell: str) -> float:
    value = _decimal(cell)
    if not 0.5 <= value <= 5 or value % 0.5:
        raise BadCell("is off the scale: stars run from 0.5 to 5 in halves")
    return value


def title(cell: str) -> str:
    if not cell:
        raise BadCell("is empty")
    return tidy(_within(cell, MAX_TITLE))


@lru_cache(maxsize=1024)  # genre names recur in every cell
def tag(cell: str) -> str:
    """Folded; "" for an empty cell."""
    return _within(fold_tag(tidy(cell)), MAX_TAG)


def genres(cell: str) -> tuple[str, ...]:
    """The names as written, from "Action|Sci-Fi" or "Action, Sci-Fi"."""
    names = (tidy(name) for name in re.split(r"\|" if "|" in cell else "[,;]", cell))
    return tuple(name for name in names if tag(name) not in ("", "(no genres listed)"))


def names(listed: Iterable[str]) -> tuple[str, ...]:
    """The people or countries of one cell, each once."""
    found = tuple(dict.fromkeys(tidy(name) for name in listed if tag(name)))
    if len(found) > MAX_NAMES:
        raise TooLong(f"has {len(found):,} names, and the limit is {MAX_NAMES}")
    return found


def runtime(cell: str) -> int:
    """From 142 or "142 min"."""
    minutes = _optional_number(re.sub(r"(?i)(?<=\d)\s*min(?:ute)?s?\.?$", "", cell), "a number of minutes")
    if minutes > MAX_RUNTIME:
        raise BadCell(f"is more than {MAX_RUNTIME:,} minutes")
    return minutes


def fame(cell: str) -> float:
    value = 0.0 if is_missing(cell) else _decimal((_GROUPED.fullmatch(cell) and digits(cell)) or cell)
    if not 0 <= value <= MAX_FAME:
        raise BadCell(f"is not between 0 and {MAX_FAME:,}")
    return value


def acclaim(cell: str) -> float:
    value = 0.0 if is_missing(cell) else _decimal(cell)
    if value and not 0.5 <= value <= 5:
        raise BadCell("is off the scale: stars run from 0.5 to 5")
    return value


def count(cell: str) -> int:
    return _optional_number(cell, "a whole number")


def year(cell: str) -> int:
    number = _optional_number(cell, "a year")
    if number and not 1000 <= number <= 2999:
        raise BadCell("is not a year of four digits")
    return number


def imdb_id(cell: str) -> int:
    """From tt0114709, 114709 or the film's address at IMDb."""
    text = cell.lower()
    if "/" in text and (link := _IMDB_LINK.search(text)):
        text = link[1]
    return _optional_number(text.removeprefix("tt"), "an IMDb id such as tt0114709 or 114709")


def tmdb_id(cell: str) -> int:
    return _optional_number(cell, "a TMDB id such as 862")


def flag(cell: str) -> bool:
    word = digits(cell) or cell.lower()
    if not is_missing(cell) and word not in ("0", "no", "false", "1", "yes", "true"):
        raise BadCell("is neither 1 nor 0")
    return word in ("1", "yes", "true")


def url(cell: str) -> str:
    if is_missing(cell):
        return ""
    if not re.fullmatch(r"https?://[^\s/?#].*", _within(cell, MAX_URL), re.IGNORECASE):
        raise BadCell("is not an address that starts with http:// or https://")
    return cell


def _optional_number(cell: str, kind: str) -> int:
    if len(cell) < 10 and cell.isascii() and cell.isdigit():  # nearly every cell: be quick
        return int(cell)
    if is_missing(cell):
        return 0
    number = digits(_within(cell, MAX_ID))
    if number is None or int(number) > MAX_EXTERNAL_ID:
        raise BadCell(f"is not {kind}")
    return int(number)


def _within(cell: str, limit: int) -> str:
    if len(cell) > limit:
        raise TooLong(f"is too long: {len(cell):,} characters, and the limit is {limit:,}")
    return cell


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))
