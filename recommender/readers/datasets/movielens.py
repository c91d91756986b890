"""The MovieLens CSV layout, which is also ours."""

import csv
from dataclasses import replace

from recommender.dataset import Dataset
from recommender.readers.datasets.assemble import Item, assemble
from recommender.readers.datasets.folder import Folder
from recommender.readers.datasets.rows import ItemFile
from recommender.readers.tables import cells
from recommender.readers.tables.delimited import read_table
from recommender.readers.tables.table import BadCell, Table
from recommender.titles.normalising import split_year
from recommender.writers.spreadsheet import split_cell, unescape_formula

# A movies.csv with both is our export: its text is escaped for spreadsheets and otherwise exact.
OWN_COLUMNS = ("other_titles", "retired")
COLUMNS = {  # required, then optional
    "movies.csv": (("movieId", "title"), ("genres", "year", "page_url", "image_url", *OWN_COLUMNS)),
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
    ratings = films.ratings(_table(folder, "ratings.csv")) if "ratings.csv" in folder else None
    data = assemble(films.ids, items, ratings, taggings, keywords)
    if not _is_own(movies):
        return data
    rows = zip(movies.values("other_titles", _own_names), movies.values("retired", cells.flag), strict=True)
    details = films.by_item(movies["movieId"], list(rows))
    other_titles, retired = zip(*(details[film] for film in range(len(details))), strict=True)
    return replace(data, catalogue=replace(data.catalogue, other_titles=other_titles, retired=retired))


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
