"""The MovieLens CSV layout, which is also ours."""

import csv
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from recommender.dataset import PEOPLE_AS_TAGS, Dataset
from recommender.readers.datasets.assemble import Item, KeywordRows, RatingRows, assemble
from recommender.readers.datasets.folder import Folder
from recommender.readers.datasets.rows import ItemFile
from recommender.readers.datasets.skipped import Skipped
from recommender.readers.tables import cells
from recommender.readers.tables.delimited import read_table, stream_table
from recommender.readers.tables.table import BadCell, Categorical, Table
from recommender.titles.normalising import split_year
from recommender.writers.spreadsheet import split_cell, unescape_formula

STREAM_ABOVE_BYTES = 100_000_000

# A movies.csv with both is our export: its text is escaped for spreadsheets and otherwise exact.
OWN_COLUMNS = ("other_titles", "retired")
FACT_COLUMNS = ("directors", "cast", "countries", "runtime", "fame", "acclaim")
COLUMNS = {  # required, then optional
    "movies.csv": (
        ("movieId", "title"),
        ("genres", "year", "page_url", "image_url", *OWN_COLUMNS, *FACT_COLUMNS),
    ),
    "links.csv": (("movieId", "imdbId"), ("tmdbId",)),
    "keywords.csv": (("movieId", "tag"), ()),
    "tags.csv": (("userId", "movieId", "tag"), ("timestamp",)),
    "ratings.csv": (("userId", "movieId", "rating"), ("timestamp",)),
}


def read_movielens(folder: Folder) -> Dataset:
    movies, films, items = read_films(folder)
    keywords = (
        films.keywords(_table(folder, "keywords.csv"), folder.skipped) if "keywords.csv" in folder else None
    )
    taggings = films.taggings(_table(folder, "tags.csv"), folder.skipped) if "tags.csv" in folder else None
    ratings = _ratings(folder, films) if "ratings.csv" in folder else None
    facts = _facts(movies, films, folder.skipped)
    if not _is_own(movies):  # whose keywords are exactly the site's
        keywords = _with_people(keywords, facts)
    data = assemble(films.ids, items, ratings, taggings, keywords)
    data = replace(
        data, catalogue=replace(data.catalogue, **facts, keyword_order=_order(keywords, len(items)) or ())
    )
    if not _is_own(movies):
        return data
    rows = zip(movies.values("other_titles", _own_names), movies.values("retired", cells.flag), strict=True)
    details = films.by_item(movies["movieId"], list(rows))
    other_titles, retired = zip(*(details[film] for film in range(len(details))), strict=True)
    return replace(data, catalogue=replace(data.catalogue, other_titles=other_titles, retired=retired))


def _ratings(folder: Folder, films: ItemFile) -> RatingRows:
    """A large file goes block by block, and only its numbers are kept."""
    name = "ratings.csv"
    if folder.size(name) <= STREAM_ABOVE_BYTES:
        return films.ratings(_table(folder, name))
    users: dict[str, int] = {}
    columns: list[list[np.ndarray]] = [[], [], [], []]
    for table in stream_table(folder.name(name), folder.blocks(name, "Reading the ratings"), *COLUMNS[name]):
        rows = films.ratings(table)
        codes = rows.users.map(lambda user: users.setdefault(user, len(users))).array(np.int32)
        for column, block in zip(columns, (codes, *rows[1:]), strict=True):
            column.append(block)
    codes, items, stars, times = (np.concatenate(columns.pop(0)) for _ in range(len(columns)))
    return RatingRows(Categorical(list(users), codes), items, stars, times)


def _facts(movies: Table, films: ItemFile, skipped: Skipped) -> dict[str, Any]:
    """The catalogue's fields for those of the columns that say anything."""
    split = _own_names if _is_own(movies) else lambda cell: [] if cells.is_missing(cell) else cell.split("|")
    parsers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(("directors", "cast", "countries"), lambda cell: cells.names(split(cell))),
        "runtime": cells.runtime,
        "fame": _fame_parser(movies),
        "acclaim": cells.acclaim,
    }
    facts: dict[str, Any] = {}
    for name, parser in parsers.items():
        # Other people's files use these headers for other things, which is no reason to refuse the films.
        if name in movies and any(rows := skipped.values(movies, name, parser, strict=False)):
            by_film = films.by_item(movies["movieId"], rows)
            column = [by_film[film] for film in range(len(by_film))]
            is_estimate = name in ("fame", "acclaim")
            facts["runtimes" if name == "runtime" else name] = np.array(column) if is_estimate else column
    return facts


def _fame_parser(movies: Table) -> Callable[[str], float]:
    """A point before three digits may mark thousands, unless another cell shows that it is a decimal one."""
    pointed = [cell for cell in movies["fame"].text.values if "." in cell] if "fame" in movies else []
    in_doubt = not _is_own(movies) and all(re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", cell) for cell in pointed)

    def parse(cell: str) -> float:
        if in_doubt and cell.count(".") == 1:
            raise BadCell("may be thousands or a fraction. Write thousands without the point")
        return cells.fame(cell)

    return parse


def _with_people(keywords: KeywordRows | None, facts: dict[str, Any]) -> KeywordRows | None:
    people = [
        (film, cells.tag(name))
        for role in ("directors", "cast")
        for film, names in enumerate(facts.get(role, ()))
        for name in names[:PEOPLE_AS_TAGS]
    ]
    if not people:
        return keywords
    items, tags = zip(*_pairs(keywords), *people, strict=True)
    return KeywordRows(np.array(items, np.int32), Categorical(list(tags), np.arange(len(tags))))


def _order(keywords: KeywordRows | None, films: int) -> list[list[str]]:
    """Each film's keywords as they were listed, unless that is only the alphabet's order."""
    listed: list[dict[str, None]] = [{} for _ in range(films)]
    for film, tag in _pairs(keywords):
        listed[film][tag] = None
    return [] if all(list(own) == sorted(own) for own in listed) else [list(own) for own in listed]


def _pairs(keywords: KeywordRows | None) -> Iterable[tuple[int, str]]:
    return zip(keywords.items.tolist(), keywords.tags.rows(), strict=True) if keywords else ()


def _is_own(movies: Table) -> bool:
    return all(column in movies for column in OWN_COLUMNS)


def _own_tag(cell: str) -> str:
    return cells.tag(unescape_formula(cell))


def _own_title(cell: str) -> tuple[str, int]:
    return cells.title(unescape_formula(cell)), 0


def _own_names(cell: str) -> tuple[str, ...]:
    try:
        return tuple(filter(None, map(cells.tidy, split_cell(cell))))
    except csv.Error:
        raise BadCell("is too long") from None


def _own_genres(cell: str) -> tuple[str, ...]:
    return tuple(filter(cells.tag, _own_names(cell)))


def _table(folder: Folder, name: str) -> Table:
    return read_table(folder.name(name), folder.read(name), *COLUMNS[name])


def read_films(folder: Folder) -> tuple[Table, ItemFile, dict[int, Item]]:
    """The table of movies.csv, and its films by position with their ids from links.csv."""
    movies = _table(folder, "movies.csv")
    own, optional = _is_own(movies), folder.skipped.values
    films = replace(ItemFile.of(movies), tag=_own_tag if own else cells.tag)
    rows = zip(
        movies.values("title", _own_title if own else lambda cell: split_year(cells.title(cell))),
        optional(movies, "year", cells.year),
        optional(movies, "genres", _own_genres if own else cells.genres),
        optional(movies, "page_url", cells.url),
        optional(movies, "image_url", cells.url),
        strict=True,
    )
    described = [
        Item(title, year or in_title, genres, 0, 0, page, image)
        for (title, in_title), year, genres, page, image in rows
    ]
    items = films.by_item(movies["movieId"], described)
    if "links.csv" in folder:
        links = _table(folder, "links.csv")
        pairs = zip(
            optional(links, "imdbId", cells.imdb_id), optional(links, "tmdbId", cells.tmdb_id), strict=True
        )
        for film, (imdb, tmdb) in films.by_item(links["movieId"], list(pairs)).items():
            title, year, genres, _, _, page, image = items[film]
            items[film] = Item(title, year, genres, imdb, tmdb, page, image)
    return movies, films, items
