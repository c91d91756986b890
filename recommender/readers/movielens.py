"""The MovieLens CSV layout, which is also ours."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.progress import Progress
from recommender.readers import cells
from recommender.readers.assemble import Items, KeywordRows, RatingRows, TaggingRows, assemble
from recommender.readers.delimited import read_table
from recommender.readers.ids import Ids
from recommender.readers.source import Source
from recommender.readers.table import Table
from recommender.readers.times import unix_times
from recommender.titles import split_year

Row = TypeVar("Row")

STEP = "Reading the data set"
COLUMNS = {  # required, then optional
    "movies.csv": (("movieId", "title"), ("genres", "year", "page_url", "image_url")),
    "links.csv": (("movieId", "imdbId"), ("tmdbId",)),
    "keywords.csv": (("movieId", "tag"), ()),
    "tags.csv": (("userId", "movieId", "tag"), ("timestamp",)),
    "ratings.csv": (("userId", "movieId", "rating"), ("timestamp",)),
}


def read_movielens(source: Source, progress: Progress) -> Dataset:
    movies = source.find("movies.csv")
    if not movies:
        raise InputError(f"{source.name} has no movies.csv (with the columns movieId, title and genres).")
    files = {name: file for name in COLUMNS if (file := source.find(name, beside=movies))}
    total, done = sum(file.size for file in files.values()), 0

    def table(name: str) -> Table:
        nonlocal done
        progress(STEP, done, total)
        done += files[name].size
        return read_table(files[name].name, files[name].read(), *COLUMNS[name])

    items = _items(table("movies.csv"), table("links.csv") if "links.csv" in files else None)
    keywords = _keywords(table("keywords.csv"), items.ids) if "keywords.csv" in files else None
    taggings = _taggings(table("tags.csv"), items.ids) if "tags.csv" in files else None
    ratings = _ratings(table("ratings.csv"), items.ids) if "ratings.csv" in files else None
    dataset = assemble(items, ratings, taggings, keywords)
    progress(STEP, total, total)
    return dataset


def _items(movies: Table, links: Table | None) -> Items:
    if not len(movies):
        raise InputError(f"{movies.name} lists no films.")
    ids = Ids(movies["movieId"].parse(cells.identifier).values)
    rows = zip(
        movies.values("title", lambda cell: split_year(cells.title(cell))),
        movies.values("year", cells.year),
        movies.values("genres", cells.genres),
        movies.values("page_url", cells.url),
        movies.values("image_url", cells.url),
        strict=True,
    )
    films = _by_film(movies, ids, [(title, year or own, *rest) for (title, own), year, *rest in rows])
    titles, years, genres, page_urls, image_urls = map(
        list, zip(*map(films.get, range(len(ids))), strict=True)
    )

    external = np.zeros((2, len(ids)), np.int64)
    if links:
        pairs = zip(links.values("imdbId", cells.imdb_id), links.values("tmdbId", cells.tmdb_id), strict=True)
        linked = _by_film(links, ids, list(pairs))
        external[:, list(linked)] = np.array(list(linked.values())).T
    return Items(
        ids, titles, np.array(years, np.int64), genres, external[0], external[1], page_urls, image_urls
    )


def _by_film(table: Table, ids: Ids, rows: Sequence[Row]) -> dict[int, Row]:
    """Each film's row, by position. A row may be repeated but not contradicted."""
    first_rows: dict[int, int] = {}
    for index, film in enumerate(_films(table, ids).tolist()):
        first = first_rows.setdefault(film, index)
        if rows[first] != rows[index]:
            raise table["movieId"].fault(index, f"is also on line {table.lines[first]}, with other details")
    return {film: rows[index] for film, index in first_rows.items()}


def _films(table: Table, ids: Ids) -> np.ndarray:
    positions = ids.positions(table["movieId"].parse(cells.identifier))
    if (unknown := positions < 0).any():
        raise table["movieId"].fault(int(unknown.argmax()), "is not in movies.csv")
    return positions


def _times(table: Table) -> np.ndarray:
    return unix_times(table["timestamp"]) if "timestamp" in table else np.zeros(len(table), np.int64)


def _ratings(table: Table, ids: Ids) -> RatingRows:
    stars = table["rating"].parse(cells.stars).array(np.float32)
    return RatingRows(table["userId"].parse(cells.identifier), _films(table, ids), stars, _times(table))


def _keywords(table: Table, ids: Ids) -> KeywordRows:
    _drop_empty_tags(table)
    return KeywordRows(_films(table, ids), table["tag"].parse(cells.tag))


def _taggings(table: Table, ids: Ids) -> TaggingRows:
    _drop_empty_tags(table)
    users = table["userId"].parse(cells.identifier)
    return TaggingRows(users, _films(table, ids), table["tag"].parse(cells.tag), _times(table))


def _drop_empty_tags(table: Table) -> None:
    if "" in table["tag"].text.values:
        table.keep(table["tag"].parse(bool).array(bool))
