"""IMDb's title.basics.tsv and title.ratings.tsv, streamed."""

import heapq
from collections.abc import Iterator

import numpy as np

from recommender.dataset import Dataset, positions
from recommender.errors import InputError
from recommender.readers.datasets.assemble import Item, assemble
from recommender.readers.datasets.folder import Folder
from recommender.readers.datasets.ids import Ids
from recommender.readers.datasets.skipped import Skipped
from recommender.readers.tables import cells
from recommender.readers.tables.delimited import stream_table
from recommender.readers.tables.table import BadCell, Table
from recommender.titles.normalising import imdb_code

BASICS, RATINGS = "title.basics.tsv", "title.ratings.tsv"
FILES = (BASICS, f"{BASICS}.gz", RATINGS, f"{RATINGS}.gz")


def read_imdb(folder: Folder, films: int) -> Dataset:
    """The feature films with the most votes; in a tie, the lower id."""
    rated, votes = _votes(folder)
    best: dict[int, tuple[int, Item]] = {}
    fewest = 0  # a film with fewer votes is already beaten by enough others
    columns = ("titleType", "tconst", "primaryTitle"), ("isAdult", "startYear", "genres")
    for table in _tables(folder, BASICS, *columns):
        table.keep(table["titleType"].parse(lambda cell: cell.lower() == "movie").array(bool))
        if "isAdult" in table:
            table.keep(table["isAdult"].parse(cells.count).array(np.int64) == 0)
        counts = votes[positions(rated, table["tconst"].parse(_number).array(np.int64))]
        table.keep(counts >= fewest)
        for count, film in zip(counts[counts >= fewest].tolist(), _films(table, folder.skipped), strict=True):
            best[film.imdb_id] = count, film
        if len(best) > films:
            if RATINGS not in folder:
                raise too_many(folder.name(BASICS), films, f"{RATINGS}.gz")
            best = dict(heapq.nsmallest(films, best.items(), key=lambda entry: (-entry[1][0], entry[0])))
            fewest = min(count for count, _ in best.values())
    if not best:
        raise InputError(f"{folder.name(BASICS)} lists no feature films (rows whose titleType is movie).")
    ids = Ids(map(imdb_code, best))
    return assemble(ids, {ids.position(imdb_code(number)): film for number, (_, film) in best.items()})


def too_many(name: str, films: int, ranking_file: str) -> InputError:
    advice = f"Put {ranking_file} beside it to choose the best known, or raise --films"
    return InputError(f"{name} lists more than {films:,} films. {advice}.")


def _tables(
    folder: Folder, name: str, required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> Iterator[Table]:
    blocks = folder.blocks(name, f"Reading {name}")
    return stream_table(folder.name(name), blocks, required, optional, published_with_tabs=True)


def _votes(folder: Folder) -> tuple[np.ndarray, np.ndarray]:
    """Ascending ids and their votes, with a final 0 for an id that is not found."""
    ids, votes = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for table in _tables(folder, RATINGS, ("numVotes", "tconst")) if RATINGS in folder else ():
        ids.append(table["tconst"].parse(_number).array(np.int64))
        votes.append(table["numVotes"].parse(cells.count).array(np.int64))
    order = np.argsort(rated := np.concatenate(ids))
    return rated[order], np.append(np.concatenate(votes)[order], 0)


def _number(cell: str) -> int:
    if len(cell) <= 10 and cell.startswith("tt") and cell[2:].isdecimal():  # millions of cells: be quick
        return int(cell[2:])
    if not (number := cells.imdb_id(cell)):
        raise BadCell("is not an IMDb id such as tt0114709")
    return number


def _films(table: Table, skipped: Skipped) -> Iterator[Item]:
    return map(
        Item,
        table.values("primaryTitle", cells.title),
        skipped.values(table, "startYear", cells.year),
        skipped.values(table, "genres", lambda cell: () if cells.is_missing(cell) else cells.genres(cell)),
        table.values("tconst", _number),
    )
