"""The "::" files of MovieLens 1M and 10M and of MovieTweetings."""

import html
import re

from recommender.dataset import Dataset
from recommender.readers.datasets.assemble import Item, assemble
from recommender.readers.datasets.folder import Folder
from recommender.readers.datasets.rows import ItemFile
from recommender.readers.tables import cells
from recommender.readers.tables.delimited import read_headerless
from recommender.readers.tables.table import Table
from recommender.titles.normalising import split_year

COLUMNS = {  # all of them, then the one that holds free text
    "movies.dat": (("movieId", "title", "genres"), "title"),
    "tags.dat": (("userId", "movieId", "tag", "timestamp"), "tag"),
    "ratings.dat": (("userId", "movieId", "rating", "timestamp"), ""),
}
_IMDB_ID = re.compile(r"(?:tt)?[0-9]{7,8}")  # MovieLens ids have six digits at most, and no padding
_ENTITY = re.compile(r"&#?\w{1,8};")


def read_colons(folder: Folder) -> Dataset:
    def table(name: str) -> Table:
        return read_headerless(folder.name(name), folder.read(name), "::", *COLUMNS[name])

    movies = table("movies.dat")
    films, column = ItemFile.of(movies), movies["movieId"]
    described = zip(
        movies.values("title", _title), folder.skipped.values(movies, "genres", cells.genres), strict=True
    )
    rows = [Item(title, year, genres) for (title, year), genres in described]
    # The ids decide the scale. The ratings cannot: a sample out of 10 may hold nothing above 5.
    if all(map(_IMDB_ID.fullmatch, column.text.values)):
        # An IMDb id is one film however it is described, so of repeated rows the last is taken.
        listed = zip(films.positions(column).tolist(), rows, column.parse(cells.imdb_id).rows(), strict=True)
        items = {film: row._replace(imdb_id=number) for film, row, number in listed}
        scale = cells.stars_from_ten
    else:
        items, scale = films.by_item(column, rows), cells.stars
    taggings = films.taggings(table("tags.dat"), folder.skipped) if "tags.dat" in folder else None
    ratings = films.ratings(table("ratings.dat"), scale) if "ratings.dat" in folder else None
    return assemble(films.ids, items, ratings, taggings)


def _title(cell: str) -> tuple[str, int]:
    return split_year(cells.title(_ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)))
