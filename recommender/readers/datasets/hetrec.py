"""The HetRec 2011 data sets: MovieLens, Last.fm and Delicious."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.readers.datasets.assemble import Item, KeywordRows, TaggingRows, assemble
from recommender.readers.datasets.folder import Folder
from recommender.readers.datasets.ids import Ids
from recommender.readers.datasets.movielens import read_films
from recommender.readers.datasets.rows import ItemFile, drop_empty_tags
from recommender.readers.tables import cells
from recommender.readers.tables.delimited import stream_table
from recommender.readers.tables.table import BadCell, Categorical, Table
from recommender.readers.tables.times import DATE_PARTS, times_from_parts


@dataclass(frozen=True)
class HetRec:
    noun: str  # the file and column names are made from it
    title: str = "title"  # the item file's column

    @property
    def files(self) -> tuple[str, ...]:
        noun = self.noun
        events = [
            f"user_{verb}{noun}s{end}.dat" for verb in ("tagged", "rated") for end in ("", "-timestamps")
        ]
        films = ("movie_genres.dat", "movies.csv", "links.csv") if noun == "movie" else ()
        return (f"{noun}s.dat", "tags.dat", f"{noun}_tags.dat", *events, *films)

    def read(self, folder: Folder) -> Dataset:
        key = f"{self.noun}ID"
        listed = _table(folder, f"{self.noun}s.dat", ("id", self.title), ("year", "url", "pictureURL"))
        tagged = _events(folder, f"user_tagged{self.noun}s", ("userId", key, "tagID"))
        rated = _events(folder, f"user_rated{self.noun}s", ("userId", key, "rating"))
        weights = _optional(folder, f"{self.noun}_tags.dat", (key, "tagID"))

        # Last.fm's taggings name 390 artists that artists.dat lacks. They stay, as items with no name.
        columns = [listed["id"], *(table[key] for table in (tagged, weights) if table)]
        ids = Ids(text for column in columns for text in column.parse(cells.identifier).values)
        if not len(listed):
            raise InputError(f"{listed.name} lists no {self.noun}s.")
        items = ItemFile(listed.name, ids, key)
        described = self._describe(folder, listed, items)

        ratings = taggings = keywords = None
        if rated:
            ratings = items.ratings(rated)._replace(times=times_from_parts(rated))
        if tagged or weights:
            names = _TagNames(folder)
        if tagged:
            tags, users = names.of(tagged), tagged["userId"].parse(cells.identifier)
            taggings = TaggingRows(users, items.positions(tagged[key]), tags, times_from_parts(tagged))
        if weights:
            tags = names.of(weights)
            keywords = KeywordRows(items.positions(weights[key]), tags)
        return assemble(ids, described, ratings, taggings, keywords)

    def _describe(self, folder: Folder, listed: Table, items: ItemFile) -> dict[int, Item]:
        rows = zip(
            listed.values(self.title, _title),
            folder.skipped.values(listed, "year", cells.year),
            listed.values("url", _address),
            listed.values("pictureURL", _address),
            strict=True,
        )
        found = items.by_item(
            listed["id"],
            [Item(title, year, page_url=url, image_url=image) for title, year, url, image in rows],
        )
        described = {}
        for position, number in enumerate(items.ids.array.tolist()):
            item = found.get(position, Item(""))
            if not item.title:
                item = item._replace(title=f"{self.noun.capitalize()} {number}")
            described[position] = item
        return _identify_films(folder, items, described) if self.noun == "movie" else described


def _identify_films(folder: Folder, films: ItemFile, described: dict[int, Item]) -> dict[int, Item]:
    """Only the MovieLens id can be trusted: hundreds of rows have another film's title, year and IMDb id.

    So a film is named by MovieLens's own movies.csv, if that is here. Otherwise it has no IMDb id, and a
    title that no other film can be matched with.
    """
    genres: dict[int, list[str]] = defaultdict(list)
    if table := _optional(folder, "movie_genres.dat", (films.key, "genre")):
        named = zip(
            films.positions(table[films.key]).tolist(),
            folder.skipped.values(table, "genre", cells.genres),
            strict=True,
        )
        for film, names in named:
            genres[film] += names
    _, listed, known = read_films(folder) if "movies.csv" in folder else (None, films, {})
    identified = {}
    for film, number in enumerate(films.ids.array.tolist()):
        unknown = described[film]._replace(title=f"{described[film].title} [HetRec {number}]")
        identified[film] = known.get(listed.ids.position(str(number)), unknown)._replace(genres=genres[film])
    return identified


class _TagNames:
    def __init__(self, folder: Folder) -> None:
        name = folder.name("tags.dat")
        data = folder.read("tags.dat")
        key, value = ("tagID", "tagValue") if b"tagvalue" in data[:4096].lower() else ("id", "value")
        table = _read(name, data, (key, value))
        self._file = ItemFile(name, Ids(table[key].parse(cells.identifier).values))
        self._names = self._file.by_item(table[key], folder.skipped.values(table, value, cells.tag))

    def of(self, table: Table) -> Categorical[str]:
        """Each row's tag, after dropping the rows whose tag is empty."""
        used, codes = np.unique(self._file.positions(table["tagID"]), return_inverse=True)
        return drop_empty_tags(
            table, Categorical([self._names[position] for position in used.tolist()], codes)
        )


def _table(folder: Folder, name: str, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> Table:
    return _read(folder.name(name), folder.read(name), required, optional)


def _read(name: str, data: bytes, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> Table:
    return next(stream_table(name, [data], required, optional, published_with_tabs=True, some_garbled=True))


def _optional(folder: Folder, name: str, required: tuple[str, ...]) -> Table | None:
    return _table(folder, name, required) if name in folder else None


def _events(folder: Folder, stem: str, required: tuple[str, ...]) -> Table | None:
    """Each such file comes twice, with timestamps and with dates."""
    times = ("timestamp", *DATE_PARTS, *(f"date_{part}" for part in DATE_PARTS))
    name = next((name for name in (f"{stem}-timestamps.dat", f"{stem}.dat") if name in folder), None)
    return _table(folder, name, required, times) if name else None


def _title(cell: str) -> str:
    """The titles of web pages may be empty or very long."""
    return cell and cells.title(cell[: cells.MAX_TITLE])


def _address(cell: str) -> str:
    """People bookmark more than web pages."""
    with suppress(BadCell):
        return cells.url(cell)
    return ""
