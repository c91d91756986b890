"""The MovieLens CSV layout, which is also ours."""

from recommender.dataset import Dataset
from recommender.readers import cells
from recommender.readers.assemble import Item, Items, assemble
from recommender.readers.delimited import read_table
from recommender.readers.folder import Folder
from recommender.readers.rows import ItemFile
from recommender.readers.table import Table
from recommender.titles import split_year

COLUMNS = {  # required, then optional
    "movies.csv": (("movieId", "title"), ("genres", "year", "page_url", "image_url")),
    "links.csv": (("movieId", "imdbId"), ("tmdbId",)),
    "keywords.csv": (("movieId", "tag"), ()),
    "tags.csv": (("userId", "movieId", "tag"), ("timestamp",)),
    "ratings.csv": (("userId", "movieId", "rating"), ("timestamp",)),
}


def read_movielens(folder: Folder) -> Dataset:
    items = read_films(folder)
    films = ItemFile("movies.csv", items.ids)
    keywords = films.keywords(_table(folder, "keywords.csv")) if "keywords.csv" in folder else None
    taggings = films.taggings(_table(folder, "tags.csv")) if "tags.csv" in folder else None
    ratings = films.ratings(_table(folder, "ratings.csv")) if "ratings.csv" in folder else None
    return assemble(items, ratings, taggings, keywords)


def _table(folder: Folder, name: str) -> Table:
    return read_table(folder.name(name), folder.read(name), *COLUMNS[name])


def read_films(folder: Folder) -> Items:
    """From movies.csv and links.csv."""
    movies = _table(folder, "movies.csv")
    films = ItemFile.of(movies)
    rows = zip(
        movies.values("title", lambda cell: split_year(cells.title(cell))),
        movies.values("year", cells.year),
        movies.values("genres", cells.genres),
        movies.values("page_url", cells.url),
        movies.values("image_url", cells.url),
        strict=True,
    )
    described = [
        Item(title, year or own, genres, page_url=page, image_url=image)
        for (title, own), year, genres, page, image in rows
    ]
    items = films.items(movies, described)
    if "links.csv" in folder:
        links = _table(folder, "links.csv")
        pairs = zip(links.values("imdbId", cells.imdb_id), links.values("tmdbId", cells.tmdb_id), strict=True)
        for film, pair in films.by_item(links["movieId"], list(pairs)).items():
            items.imdb_ids[film], items.tmdb_ids[film] = pair
    return items
