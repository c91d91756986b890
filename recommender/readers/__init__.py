"""Reading data sets from files."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike, fsencode
from pathlib import Path
from typing import Any

from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.progress import Progress, silent
from recommender.readers.datasets import colons, imdb, imdb_lists, movielens, movielens_100k, terms
from recommender.readers.datasets.folder import Folder
from recommender.readers.datasets.hetrec import HetRec
from recommender.readers.datasets.sample import Needed, is_large, sample
from recommender.readers.tables.location import File, Location, open_location

DEFAULT_FILMS = 10_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Layout:
    markers: Sequence[str]  # any of these files shows the layout
    files: Sequence[str]
    read: Callable[[Folder], Dataset]
    terms: str = ""  # of the data that is published in it


@dataclass(frozen=True)
class Reading:
    data: Dataset
    skipped: list[str]  # a sentence for each column in which cells were left out
    terms: list[terms.Terms]
    sampled: str = ""  # a sentence, if only a part was kept
    little_known: Sequence[Any] = ()  # the ids of the films that the sample has only because they are needed


def read_dataset(
    path: str | PathLike[str], progress: Progress = silent, *, films: int | None = None
) -> Dataset:
    """The data set in a folder or zip. An InputError names the file, line and cause of any fault.

    `films` is how many of the best-known to take. Without it, only IMDb's files are not read whole. Skipped
    cells are logged as warnings.
    """
    reading = read_with_notes(Path(path), progress, films=films)
    for sentence in reading.skipped:
        logger.warning(sentence)
    return reading.data


def read_with_notes(
    path: Path,
    progress: Progress = silent,
    *,
    films: int | None = None,
    raters: int | None = None,
    needed: Needed | None = None,
) -> Reading:
    """Like `read_dataset`, with what was skipped and the data's terms. The options are those of `sample`."""
    for option, number in (("films", films), ("raters", raters)):
        if number is not None and number < 1:
            raise InputError(f"--{option} must be 1 or more, not {number}.")
    with open_location(path) as location:
        layout, marker = _recognise(location, _layouts(films or DEFAULT_FILMS))
        folder = Folder(location, marker, layout.files, progress)
        dataset = layout.read(folder)
        folder.finish()
        found = terms.read_terms(location, marker, layout.terms)
    # Of our exports, only those that hold imported data have terms.
    if not found and not dataset.catalogue.retired:
        found = [terms.Terms("", terms.UNKNOWN)]
    if films or raters or (needed and is_large(dataset)):
        progress("Choosing a sample", 0, 1)
    part, little_known = sample(dataset, films, raters, needed)
    return Reading(part, folder.skipped.sentences(), found, _sampled(part, dataset), little_known.tolist())


def _sampled(part: Dataset, whole: Dataset) -> str:
    sizes = [(len(data.catalogue), len(data.user_ids), data.profiles.ratings.nnz) for data in (part, whole)]
    films, raters, ratings = (f"{some:,} of its {total:,}" for some, total in zip(*sizes, strict=True))
    return "" if part is whole else f"The sample has {films} films, {raters} raters and {ratings} ratings."


def data_set_name(path: Path) -> str:
    """Its folder's or zip's name, which the system may hold in no encoding."""
    return fsencode(path.resolve().name).decode(errors="replace")


def _layouts(films: int) -> list[_Layout]:
    """Where one folder fits several, the first is taken."""
    movies, artists, bookmarks = HetRec("movie"), HetRec("artist", title="name"), HetRec("bookmark")
    return [
        # Its movies.dat and tags.dat have namesakes among the "::" files.
        _Layout(
            [name for name in movies.files if name.startswith(("user_", "movie_"))],
            movies.files,
            movies.read,
            terms.HETREC,
        ),
        _Layout(["movies.csv"], list(movielens.COLUMNS), movielens.read_movielens),
        _Layout(["artists.dat"], artists.files, artists.read, terms.HETREC),
        _Layout(["bookmarks.dat"], bookmarks.files, bookmarks.read, terms.HETREC),
        _Layout(["movies.dat"], list(colons.COLUMNS), colons.read_colons, terms.COLONS),
        _Layout(["u.item"], movielens_100k.FILES, movielens_100k.read_100k, terms.MOVIELENS_100K),
        _Layout(imdb.FILES[:2], imdb.FILES, partial(imdb.read_imdb, films=films), terms.IMDB),
        _Layout(
            imdb_lists.FILES[:2],
            imdb_lists.FILES,
            partial(imdb_lists.read_imdb_lists, films=films),
            terms.IMDB,
        ),
    ]


def _recognise(location: Location, layouts: list[_Layout]) -> tuple[_Layout, File]:
    """The layout nearest the top, and the file that shows it."""
    first = location.find(*(name for layout in layouts for name in layout.markers))
    if not first:
        names = sorted(file.name for file in location.files)
        held = ", ".join(names[:5]) + (", …" if names[5:] else "") or "no files"
        raise InputError(
            f"{location.name} has no movies.csv (with the columns movieId, title and genres), nor the list "
            "of items of another layout: movies.dat, u.item, artists.dat, bookmarks.dat, title.basics.tsv "
            f"or movies.list. It holds {held}."
        )
    return next(
        (layout, file)
        for layout in layouts
        for name in layout.markers
        if (file := location.find(name, beside=first))
    )
