"""A rating on someone else's scale, as stars."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import normalize

from recommender.readers.tables import cells
from recommender.readers.tables.table import BadCell

LOWEST_SCALE, HIGHEST_SCALE = 2, 100
_LONGEST_MARK = 30
_MARK = re.compile(
    r"'?\+?((?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+]?[0-9]{1,2})?)? ?(1⁄2)?"  # the number, and a half
    r" ?(?:(?:/|out of) ?([0-9]{1,3}))? ?(%|stars?|★)?"  # what it is out of
)


@dataclass(frozen=True)
class Scale:
    top: int
    any_fraction: bool = False  # whether 3.7 out of 5 is a rating, and not a slip
    from_zero: bool = False  # elsewhere 0 stands for no rating


def read_rating(cell: str) -> tuple[float, int] | None:
    """A rating, and what the cell says that it is out of, or else 0: "3,5", "7/10", "85%", "★★★½"."""
    return _read_rating(cell) if len(cell) <= _LONGEST_MARK else None


@lru_cache(maxsize=1024)
def _read_rating(cell: str) -> tuple[float, int] | None:
    drawn = re.sub("[⭐*]\ufe0f?", "★", cell)
    if drawn and re.fullmatch("★{0,4}½?☆*|★{5}", drawn):
        return drawn.count("★") + drawn.count("½") / 2, 5
    mark = _MARK.fullmatch(normalize("NFKC", cell.replace("½", " ½")).lower())  # full-width digits
    if not mark or not (mark[1] or mark[2]):
        return None
    value = float((mark[1] or "0").replace(",", ".")) + (0.5 if mark[2] else 0)
    return value, int(mark[3] or 0) or (100 if mark[4] == "%" else 5 if mark[4] else 0)


def to_stars(cell: str, scale: Scale) -> float:
    """To the nearest half star, and at least one half. 0 for an empty cell."""
    if cells.is_missing(cell):
        return 0
    if not (mark := read_rating(cell)):
        raise BadCell("is not a rating")
    value, top = mark[0], mark[1] or scale.top
    if top == 5 and not scale.any_fraction:
        return cells.stars(str(value))
    if value > top or not (value or scale.from_zero):
        raise BadCell(f"is off the scale: ratings run from {0 if scale.from_zero else 1} to {top}")
    return max(1, math.floor(value * 10 / top + 0.5)) / 2
