"""Writing a data set in our own layout, which `read_dataset` reads back unchanged."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from recommender.dataset import Catalogue, Dataset
from recommender.errors import InputError
from recommender.maths.sparse import cell_rows, row_columns
from recommender.progress import Progress, silent
from recommender.readers.datasets import terms
from recommender.readers.datasets.movielens import FACT_COLUMNS
from recommender.writers.output import naming_faults, replacing
from recommender.writers.spreadsheet import escape_formula, join_cell

STEP = "Writing the data set"
FILM_COLUMNS = ("movieId", "title", "year", "genres", "other_titles", "retired", "page_url", "image_url")


def write_movielens(
    data: Dataset, folder: Path, progress: Progress = silent, imported: Sequence[terms.Terms] = ()
) -> None:
    """Into a new or empty folder. Ids must be numbers, and every tagging is written as a public one."""
    # movies.csv arrives last, and a folder without it is no data set.
    writers: dict[str, Callable[[Dataset, Path], object]] = {
        "movies.csv": _films,
        "links.csv": _links,
        "keywords.csv": _keywords,
        "tags.csv": _taggings,
        "ratings.csv": _ratings,
    }
    if imported:
        writers[terms.FILE] = lambda data, path: path.write_text(terms.terms_file(imported), encoding="utf-8")
    with _filling(folder), ExitStack() as drafts:
        for done, (name, write) in enumerate(writers.items()):
            progress(STEP, done, len(writers))
            write(data, drafts.enter_context(replacing(folder / name)))
    progress(STEP, len(writers), len(writers))


def require_empty(folder: Path) -> None:
    with naming_faults(folder):
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Name a new or empty folder.")


@contextmanager
def _filling(folder: Path) -> Iterator[None]:
    require_empty(folder)
    is_new = not folder.exists()
    try:
        with naming_faults(folder):
            folder.mkdir(parents=True, exist_ok=True)
            yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # succeeds only if nothing arrived


def _write(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def _films(data: Dataset, path: Path) -> None:
    films = data.catalogue
    rows = (
        (
            films.ids[film],
            escape_formula(films.titles[film]),
            films.years[film] or "",
            join_cell(
                films.genre_names[films.tags[tag]] for tag in sorted(row_columns(films.genres, film).tolist())
            ),
            join_cell(films.other_titles[film] if films.other_titles else ()),
            int(bool(films.retired and films.retired[film])),
            escape_formula(films.page_urls[film]),
            escape_formula(films.image_urls[film]),
            *(
                join_cell(names[film] if names else ())
                for names in (films.directors, films.cast, films.countries)
            ),
            *(
                (len(numbers) and numbers[film]) or ""
                for numbers in (films.runtimes, films.fame, films.acclaim)
            ),
        )
        for film in range(len(films))
    )
    _write(path, (*FILM_COLUMNS, *FACT_COLUMNS), rows)


def _links(data: Dataset, path: Path) -> None:
    films = data.catalogue
    links = zip(films.ids.tolist(), films.imdb_ids.tolist(), films.tmdb_ids.tolist(), strict=True)
    rows = ((film, f"{imdb:07d}" if imdb else "", tmdb or "") for film, imdb, tmdb in links if imdb or tmdb)
    _write(path, ("movieId", "imdbId", "tmdbId"), rows)


def _tag_cells(films: Catalogue, tags: np.ndarray) -> list[str]:
    cells = [escape_formula(tag) for tag in films.tags]
    return [cells[tag] for tag in tags.tolist()]


def _keywords(data: Dataset, path: Path) -> None:
    items, tags = data.catalogue.keyword_cells()
    rows = zip(data.catalogue.ids[items].tolist(), _tag_cells(data.catalogue, tags), strict=True)
    _write(path, ("movieId", "tag"), rows)


def _taggings(data: Dataset, path: Path) -> None:
    taggings = data.profiles.taggings
    rows = zip(
        data.user_ids[taggings.users].tolist(),
        data.catalogue.ids[taggings.items].tolist(),
        _tag_cells(data.catalogue, taggings.tags),
        taggings.times.tolist(),
        strict=True,
    )
    _write(path, ("userId", "movieId", "tag", "timestamp"), rows)


def _ratings(data: Dataset, path: Path) -> None:
    ratings = data.profiles.ratings
    columns = {
        "userId": data.user_ids[cell_rows(ratings)],
        "movieId": data.catalogue.ids[ratings.indices],
        "rating": ratings.data,
        "timestamp": data.profiles.times,
    }
    with path.open("wb") as stream:
        stream.write(f"{','.join(columns)}\n".encode())
        if not data.implicit:
            pyarrow.csv.write_csv(pa.table(columns), stream, pyarrow.csv.WriteOptions(include_header=False))
