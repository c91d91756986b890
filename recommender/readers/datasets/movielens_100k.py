"""MovieLens 100K: u.item and u.data."""

import re
from itertools import compress

from recommender.dataset import Dataset
from recommender.readers.datasets.assemble import Item, assemble
from recommender.readers.datasets.folder import Folder
from recommender.readers.datasets.rows import ItemFile
from recommender.readers.tables import cells
from recommender.readers.tables.delimited import read_headerless
from recommender.readers.tables.table import BadCell
from recommender.titles.normalising import split_year

FILES = ("u.item", "u.data")
GENRES = (
    *("Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama", "Fantasy"),
    *("Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western"),
)
_ITEM_COLUMNS = ("movieId", "title", "released", "on video", "address", "unknown genre", *GENRES)
_RATING_COLUMNS = ("userId", "movieId", "rating", "timestamp")


def read_100k(folder: Folder) -> Dataset:
    movies = read_headerless(folder.name("u.item"), folder.read("u.item"), "|", _ITEM_COLUMNS)
    films = ItemFile.of(movies)
    flags = zip(*(movies.values(genre, _flag) for genre in GENRES), strict=True)
    rows = [
        Item(title, year, tuple(compress(GENRES, own)))
        for (title, year), own in zip(movies.values("title", _title), flags, strict=True)
    ]
    ratings = None
    if "u.data" in folder:
        ratings = films.ratings(
            read_headerless(folder.name("u.data"), folder.read("u.data"), "\t", _RATING_COLUMNS)
        )
    return assemble(films.ids, films.by_item(movies["movieId"], rows), ratings)


def _title(cell: str) -> tuple[str, int]:
    return split_year(re.sub(r"(?<=\)) \(T?V\)$", "", cells.title(cell)))  # a video's mark follows its year


def _flag(cell: str) -> bool:
    if (number := cells.digits(cell)) not in ("0", "1"):
        raise BadCell("is neither 0 nor 1")
    return number == "1"
