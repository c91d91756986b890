"""The CSV exports of Letterboxd, IMDb and MovieLens, and sheets that people keep themselves."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from recommender.errors import InputError
from recommender.exports.rows import Export, Row, check_rows, fill
from recommender.readers.delimited import Header, column_key, find_header, read_row
from recommender.readers.times import day_comes_first
from recommender.titles import fold


@dataclass(frozen=True)
class Layout:
    service: str
    rating: str  # the column
    out_of: int
    marks: tuple[str, ...] = ()  # other columns that it must have


OWN_SHEET = "Spreadsheet"
LAYOUTS = [  # the first that fits is taken
    Layout("IMDb", "Your Rating", 10, ("Const",)),
    Layout("IMDb", "You rated", 10, ("Const",)),
    Layout("Letterboxd", "Rating", 5, ("Letterboxd URI",)),
    Layout("MovieLens", "rating", 5, ("movie_id", "average_rating")),
    *(Layout(OWN_SHEET, name, 5) for name in ("Rating", "Stars", "My rating")),
    *(Layout(OWN_SHEET, name, 10) for name in ("Rating10", "Rating out of 10")),
]
COLUMNS = {  # in a row, the first of them that is filled is taken
    "title": ("Title", "Name", "Film", "Movie", "Film title", "Movie title"),
    "original_title": ("Original Title",),
    "year": ("Year", "Release year"),
    "imdb": ("Const", "imdbID", "IMDb"),
    "tmdb": ("tmdbID",),
    "date": ("Date Rated", "Rated at", "Watched Date", "Date", "created", "timestamp"),
    "released": ("Release Date",),
    "type": ("Title Type",),
    "tags": ("Tags",),
    "address": ("Letterboxd URI",),
    "rating10": ("Rating10",),
}
MAX_LINES_IN_CELL = 200

_SHOW = re.compile(r"seri|episod|folge|game|podcast")
_FILM = re.compile(r"movie|film|pelicula|short|video|documentary|special")


def read_sheet(name: str, data: bytes) -> Export:
    """`data` is UTF-8, with \\n ending its lines."""
    layout, header = _layout(name, data)
    places = {
        field: list(header.indices(name, columns).values())
        for field, columns in (COLUMNS | {"rating": (layout.rating,)}).items()
    }
    if not (places["title"] or places["original_title"] or places["imdb"] or places["tmdb"]):
        raise InputError(f"{name} does not name its films. It needs a column named Title or imdbID.")
    if column_key("Watched Date") in header.keys:
        places["address"] = []  # in a diary it is the entry's, not the film's
    places = {field: indices for field, indices in places.items() if indices}

    records = []
    for line, cells, fault in _records(name, data, header):
        text = {field: next(filter(None, (cells[i] for i in at)), "") for field, at in places.items()}
        records.append((Row(name, line), text, fault))
    day_first = day_comes_first(text.get(key, "") for key in ("date", "released") for _, text, _ in records)
    for row, text, fault in records:
        if kind := fold(text.get("type", "")):
            row.is_film = False if _SHOW.search(kind) else True if _FILM.search(kind) else None
        out_of = layout.out_of
        if not text["rating"] and text.get("rating10"):
            text["rating"], out_of = text["rating10"], 10
        fill(row, text, out_of, day_first)
        row.fault = fault or row.fault
    if layout.service == OWN_SHEET and layout.out_of == 5:
        _refuse_another_scale(name, layout, [text["rating"] for _, text, _ in records if text["rating"]])
    return Export(layout.service, [row for row, _, _ in records])


def _layout(name: str, data: bytes) -> tuple[Layout, Header]:
    for layout in LAYOUTS:
        with suppress(InputError):
            header = find_header(name, data, (layout.rating, *layout.marks))
            if len(header.keys) == 1:  # a title above the header, such as "My ratings"
                continue
            return layout, header
    raise InputError(
        f"{name} has no column of ratings. It needs a header with Title, Year and either Rating "
        "(0.5 to 5 stars) or Rating10 (1 to 10). From Letterboxd, give the zip, ratings.csv or diary.csv."
    )


def _records(name: str, data: bytes, header: Header) -> Iterator[tuple[int, list[str], str]]:
    """Each row that is not empty: its line, its cells, and what is wrong with its shape."""
    body = data[header.end :].decode()
    check_rows(name, body.count("\n") // 10)  # before any splitting; a review can take many lines
    lines = [f"{line}\n" for line in body.split("\n")[:-1]]
    width, place, count = len(header.keys), 0, 0
    while place < len(lines):
        following = (lines[i] for i in range(place + 1, min(place + MAX_LINES_IN_CELL, len(lines))))
        fault = ""
        try:
            cells, further = read_row(lines[place], following, header.delimiter)
        except csv.Error:
            cells, further = lines[place].split(header.delimiter), 0
            fault = "a double quote is not closed" if '"' in lines[place] else "a cell is too long"
        cells = [cell.strip() for cell in cells]
        if any(cells[width:]) and not fault:
            fault = f"there are {len(cells)} cells but the header has {width}"
        if any(cells):
            check_rows(name, count := count + 1)
            yield header.line + place + 1, cells + [""] * (width - len(cells)), fault
        place += 1 + further


def _refuse_another_scale(name: str, layout: Layout, ratings: list[str]) -> None:
    """Were the sheet out of 10, its low marks would pass for stars. One slip is only a bad row."""
    high = sum(bool(re.fullmatch(r"(?:[6-9]|[1-9]\d|100)(?:[.,]\d+)?", rating)) for rating in ratings)
    if high > max(1, len(ratings) / 10):
        raise InputError(
            f"{name} has {high:,} ratings above 5, but a column named {layout.rating} holds 0.5 to 5 stars. "
            "If they are out of 10, name the column Rating10."
        )
