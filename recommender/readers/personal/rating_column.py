"""Which column of a sheet holds the person's own ratings, and on what scale. What is not settled is asked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from recommender.errors import InputError
from recommender.readers.personal.layouts import KNOWN_KEYS, Layout
from recommender.readers.personal.rows import About
from recommender.readers.personal.scales import HIGHEST_SCALE, LOWEST_SCALE, Scale, read_rating
from recommender.readers.tables.delimited import column_key
from recommender.titles.normalising import fold

LISTS = (About.SEEN.value, About.WATCHLIST.value)
MOST_EXAMPLES = 5
MOST_OFF_SCALE = 0.1  # the share of ratings that may be off the scale without putting it in doubt

_RATING = re.compile(r"rating|rated|score|stars?\b|grade|\bmark\b|\bvote\b|points")
_OWN = re.compile(r"^(?:my|your?|own|personal)")
_NOT_OWN = re.compile(
    r"imdb|tmdb|trakt|metacritic|metascore|tomato|average|avg|public|community|critic|audience|global|mpaa"
    r"|count|votes|runtime|minutes|duration|length|position|\brank\b|date|\b(?:id|rt|age)\b"
)
_STATES_SCALE = re.compile(r"(?:[a-z] ?|\b(?:0|1|0 5) )(5|10|20|100)$")
_OUT_OF_FIVE = {"rating", "star", "myrating", "starrating", "mystar"}  # unless the ratings say otherwise

Columns = Mapping[str, Sequence[str]]  # the filled cells, by the name that the file gives the column


@dataclass(frozen=True)
class Answers:
    column: str = ""
    scale: int | None = None
    unrated: str = ""  # which of LISTS the films with no rating belong on

    def __post_init__(self) -> None:
        if self.scale is not None and not LOWEST_SCALE <= self.scale <= HIGHEST_SCALE:
            raise InputError(f"The highest rating must be from {LOWEST_SCALE} to {HIGHEST_SCALE}.")
        if self.unrated not in ("", *LISTS):
            raise InputError("Films with no rating are either seen or on the watchlist.")


class NoRatings(InputError):
    """The sheet may still be a list of films."""


class Question(InputError):
    """The file can be read once the person has given `Answers`."""

    def __init__(self, about: Literal["column", "scale", "unrated"], text: str, columns: Columns) -> None:
        super().__init__(text)
        self.about = about
        # The columns to choose from, or the one whose scale is unknown, with some ratings from each.
        self.examples = {name: _examples(cells) for name, cells in columns.items()}


def which_list(file: str) -> Question:
    text = f"{file} does not say whether you have seen its unrated films, or mean to watch them."
    return Question("unrated", text, {})


def choose(file: str, columns: Columns, layout: Layout, answers: Answers) -> tuple[str, Scale]:
    wanted = answers.column or layout.rating
    name = next((name for name in columns if column_key(name) == column_key(wanted)), "") if wanted else ""
    if wanted and not name:
        raise Question(
            "column", f"{file} has no column named {wanted}. Which holds your ratings?", _numeric(columns)
        )
    name = name or _own_column(file, columns)
    if layout.out_of and column_key(name) == column_key(layout.rating) and not answers.scale:
        return name, Scale(layout.out_of)
    top = _top(file, name, columns[name], answers.scale)
    return name, Scale(
        top, any_fraction=bool(answers.column or answers.scale), from_zero=layout.zero_is_rating
    )


def _own_column(file: str, columns: Columns) -> str:
    named = [
        name
        for name in columns
        if _RATING.search(_words(name))
        and not _NOT_OWN.search(_words(name))
        and column_key(name) not in KNOWN_KEYS
    ]
    numeric = _numeric(columns)
    own = [name for name in named if _OWN.match(_words(name))]
    likely = own or named
    # A column called Rating may also be empty, or hold certificates such as PG-13.
    filled = [name for name in likely if any(map(read_rating, columns[name]))]
    likely = filled or (likely[:1] if own or not numeric else [])
    if {*map(column_key, likely)} == {"rating", "rating10"}:  # Letterboxd's import format, which may use both
        stars = min(likely, key=column_key)
        if all(mark <= 5 and not mark % 0.5 for mark in _bare(columns[stars])):
            return stars
    if len(likely) == 1:
        if own or not _are_averages(columns[likely[0]]):
            return likely[0]
        raise Question(
            "column",
            f"In {file}, {likely[0]} looks like the public's average. Which column holds your ratings?",
            {likely[0]: columns[likely[0]], **numeric},
        )
    if offered := {name: columns[name] for name in (*likely, *numeric)}:
        raise Question("column", f"{file} does not say which column holds your own ratings.", offered)
    raise NoRatings(
        f"{file} has no column of ratings that are your own. It needs a header with Title, Year and Rating. "
        "If it is only a list of films, name it watched.csv or watchlist.csv."
    )


def _top(file: str, name: str, cells: Sequence[str], answer: int | None) -> int:
    stated = _STATES_SCALE.search(_words(name))
    top = answer or (int(stated[1]) if stated else 100 if "%" in name else 0)
    bare = _bare(cells)
    if not top:
        scales = {mark[1] for mark in map(read_rating, set(cells)) if mark and mark[1]}
        if not bare:
            return max(scales, default=5)
        if column_key(name) not in _OUT_OF_FIVE or (scales - {5} and not _has_half_stars(bare)):
            raise Question(
                "scale", f"{file} does not say what the ratings in {name} are out of.", {name: cells}
            )
    high = [mark for mark in bare if mark > (top or 5)]
    # Were the scale longer, its low marks would pass for high ones. One wild mark is only a bad row.
    could_be_tens = not top and high and high[0] <= 10 and not _has_half_stars(bare)
    if len(high) > MOST_OFF_SCALE * len(bare) and (len(high) > 1 or high == bare or could_be_tens):
        raise Question(
            "scale",
            f"In {file}, {name} has ratings above {top or 5}, up to {max(high):g}. What are they out of?",
            {name: cells},
        )
    return top or 5


def _words(name: str) -> str:
    """ "userRating" and "user_rating" as "user rating"."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name))


def _bare(cells: Sequence[str]) -> list[float]:
    """The ratings that do not state their own scale."""
    return [mark[0] for mark in map(read_rating, cells) if mark and not mark[1]]


def _has_half_stars(marks: Sequence[float]) -> bool:
    return any(mark < 5 and mark % 1 == 0.5 for mark in marks)


def _are_averages(cells: Sequence[str]) -> bool:
    marks = _bare(cells)
    uneven = sum(bool(mark % 0.5) for mark in marks)
    return uneven > max(1, len(marks) / 4) or 0 < uneven == len(marks)


def _numeric(columns: Columns) -> Columns:
    """The columns that could hold someone's own ratings, whatever they are called."""
    return {
        name: cells
        for name, cells in columns.items()
        if column_key(name) not in KNOWN_KEYS
        and (_OWN.match(_words(name)) or not _NOT_OWN.search(_words(name)))
        and 2 * sum(bool(mark and mark[0] <= HIGHEST_SCALE) for mark in map(read_rating, cells[:100]))
        > len(cells[:100])
    }


def _examples(cells: Sequence[str]) -> list[str]:
    """Spread from the lowest to the highest."""
    marks = sorted({mark[0]: cell for cell in cells if (mark := read_rating(cell))}.items())
    places = {round(step * (len(marks) - 1) / (MOST_EXAMPLES - 1)) for step in range(MOST_EXAMPLES)}
    return [cell for place, (_, cell) in enumerate(marks) if place in places]
