"""One person's ratings, watched films and watchlist, whichever service they came from."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any
from unicodedata import normalize

from recommender.errors import InputError
from recommender.readers.personal.scales import Scale, to_stars
from recommender.readers.tables import cells
from recommender.readers.tables.table import BadCell
from recommender.readers.tables.times import moment
from recommender.titles.normalising import display_titles, split_year

MAX_MEGABYTES = 20  # of an upload, and of all that is unpacked from it
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_ROWS = 50_000
NO_RATING = "no rating"

_EARLIEST = 10**8  # 1973; a smaller number is a year or a spreadsheet's day number, not Unix time
_SLACK = 2 * 86_400  # for time zones
_YEAR_IN_DATE = re.compile(r"\b(?:18|19|20)\d\d\b")
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f\x7f-\x9f]")  # with a terminal's colour codes
_GENRES = {"family": "Children", "science-fiction": "Sci-Fi", "science fiction": "Sci-Fi"}  # as MovieLens


class About(StrEnum):
    """What a row says of its film."""

    RATING = "rating"
    SEEN = "seen"
    WATCHLIST = "watchlist"
    DISMISSAL = "dismissal"
    FILM = "film"  # only its tags, or that the person added it


@dataclass(slots=True)
class Row:
    file: str
    line: int  # in JSON, the place in the list
    title: str = ""
    original_title: str = ""
    year: int = 0  # 0 when unknown, like the ids, the stars and the time
    imdb: int = 0
    tmdb: int = 0
    address: str = ""  # of the film on its service, where each film has one row
    stars: float = 0
    time: int = 0
    tags: tuple[str, ...] = ()
    is_film: bool | None = True  # None: a type of title that we do not know
    if_absent: str = ""  # why it is not simply added, if the catalogue lacks it
    fallback: bool = False  # from a diary that came with the current ratings
    fault: str = ""  # why it cannot be imported
    note: str = ""  # what was lost of a row that can
    about: About = About.RATING
    untitled: bool = False  # its IMDb id stands in for a title
    facts: dict[str, Any] = field(default_factory=dict)  # what else it knows, such as the directors

    def naming(self) -> tuple[str, int, list[str]]:
        """The title, year and other titles that its film would have in the catalogue."""
        if self.untitled:
            return "", self.year, []
        title, year = split_year(self.title)
        shown, others = display_titles(title)
        if self.year and others and not year:  # only catalogues put other titles in brackets
            shown, others = title, []
        return shown, self.year or year, [name for name in (self.original_title, *others) if name]


@dataclass(frozen=True)
class Export:
    service: str
    rows: list[Row] = field(default_factory=list)
    column: str = ""  # that a sheet's ratings were read from
    scale: int | None = None
    unused: list[str] = field(default_factory=list)  # the other files of a zip
    steering: dict[str, Any] = field(default_factory=dict)  # "adventure", and "tags" with their leans


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_MEGABYTES} MB.")


def check_rows(name: str, count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"{name} has more than the limit of {MAX_ROWS:,} rows. Split it in two.")


def fill(row: Row, text: dict[str, str], scale: Scale, day_first: bool | None = None) -> Row:
    """Parse a row's cells, which are named as its fields are. A bad cell costs no more than it must."""
    row.title, row.original_title = (
        plain(text.get(name, ""))[: cells.MAX_TITLE] for name in ("title", "original_title")
    )
    row.address = text.get("address", "")
    row.tags = tuple(filter(None, map(str.strip, text.get("tags", "").split(","))))
    notes = []

    def number(name: str, label: str, parse: Callable[[str], int]) -> int:
        try:
            return parse(normalize("NFKC", text.get(name, "")))
        except BadCell as error:
            notes.append(f"the {label} “{text[name][:40]}” {error}")
            return 0

    row.imdb = number("imdb", "IMDb id", cells.imdb_id)
    # TMDB numbers films and series apart, so the id of a series is also that of some film.
    row.tmdb = number("tmdb", "TMDB id", cells.tmdb_id) if row.is_film else 0
    if notes:
        row.is_film = row.is_film and None  # its id might have named another film
    row.year = number("year", "year", _year)
    if not row.year and (released := _YEAR_IN_DATE.search(text.get("released", ""))):
        row.year = int(released[0])
    row.time = number("date", "date", lambda cell: _time(cell, day_first))
    try:
        row.stars = to_stars(text.get("rating", ""), scale)
    except BadCell as error:
        row.fault = f"the rating “{text['rating'][:40]}” {error}"
    if row.stars:
        row.about = About.RATING
    elif not row.fault and row.about == About.RATING:
        row.fault = NO_RATING
    row.untitled = not (row.title or row.original_title)
    if not row.fault and row.untitled and not (row.imdb or row.tmdb):
        row.fault = "no title or id"
    row.title = row.title or row.original_title or text.get("imdb", "")[: cells.MAX_ID]
    row.facts = read_facts(text)
    row.note = "; ".join(notes)
    return row


def read_facts(text: dict[str, str]) -> dict[str, Any]:
    """They matter only if the film is new, so one that cannot be read is left out without a note."""
    genres = (name.replace("_", "-") for name in _names(text.get("genres", "")))
    minutes = re.fullmatch(r"'?([0-9]{1,4})(?:[.,]00?)?(?: ?min\w*\.?)?", text.get("runtime", ""))
    facts = {
        "genres": [_GENRES.get(name.lower(), name) for name in genres],
        "directors": _names(text.get("directors", "")),
        "runtime": minutes and int(minutes[1]),
    }
    return {name: value for name, value in facts.items() if value}


def plain(cell: str) -> str:
    """It may become part of a film that others see."""
    return cells.tidy(_CONTROLS.sub(" ", cell))


def _names(cell: str) -> list[str]:
    names = map(plain, re.split(r"[|;]|,(?! ?[JS]r\b)", cell))
    return [name for name in names if not cells.is_missing(name)]


def _year(cell: str) -> int:
    """Also from "(1995)", a whole date or a range."""
    found = _YEAR_IN_DATE.search(cell)
    return int(found[0]) if found else cells.year(cell)


def _time(cell: str, day_first: bool | None) -> int:
    if cells.is_missing(cell):
        return 0
    if re.fullmatch(r"(?:19|20)\d{6}", cell):
        cell = f"{cell[:4]}-{cell[4:6]}-{cell[6:]}"
    seconds = moment(cell, day_first)
    if seconds >= _EARLIEST * 1000:
        seconds //= 1000
    if seconds < _EARLIEST:
        raise BadCell("is not a date such as 2024-01-31")
    if seconds > time.time() + _SLACK:
        raise BadCell("is in the future")
    return seconds
