"""`tagrec recommend`: everyone's top N, from a data set to a CSV file."""

import argparse
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

import numpy as np

from recommender import registry
from recommender.algorithm import Algorithm
from recommender.errors import InputError
from recommender.progress import Progress, silent, terminal_progress
from recommender.ranking import NO_ITEM, best, blocks, candidate_scores
from recommender.readers import read_dataset
from recommender.writers.output import open_output
from recommender.writers.spreadsheet import escape_formula

HELP = "Write everyone's top recommendations for a data set as CSV, with no database."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a data set: a folder or a zip")
    parser.add_argument(
        "--algorithm",
        default=registry.DEFAULT,
        metavar="A",
        help=f"one of {', '.join(registry.ALGORITHMS)} (default: %(default)s)",
    )
    parser.add_argument("--top", type=int, default=10, metavar="N", help="films for each user (default: 10)")
    parser.add_argument("--output", type=Path, metavar="FILE", help="the CSV file (default: standard output)")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        dest="parameters",
        metavar="KEY=VALUE",
        help="a parameter of the algorithm; may be repeated",
    )


def run(options: argparse.Namespace) -> None:
    if options.top < 1:
        raise InputError(f"--top must be 1 or more, not {options.top}.")
    model = registry.create(options.algorithm, **parse_parameters(options.parameters))
    if options.output and options.output.resolve() == options.path.resolve():
        raise InputError(f"--output {options.output} is the data set itself. Choose another file.")
    with open_output(options.output) as output, _progress(output) as progress:
        data = read_dataset(options.path, progress)
        if not len(data.profiles):
            raise InputError(
                f"{options.path} has no ratings and no user tags: there is nobody to recommend to."
            )
        progress(f"Fitting {model.name}", 0, 1)
        model.fit(data)
        progress(f"Fitting {model.name}", 1, 1)
        _write_lists(model, options.top, output, progress)


def parse_parameters(settings: Iterable[str]) -> dict[str, str]:
    """{key: value} from the values of --set."""
    parameters = {}
    for setting in settings:
        key, _, value = (part.strip() for part in setting.partition("="))
        if not key or not value:
            raise InputError(f"--set takes key=value, not '{setting}'.")
        parameters[key] = value
    return parameters


def _progress(output: TextIO) -> AbstractContextManager[Progress]:
    """A bar would overwrite lists that are printed to the terminal."""
    return nullcontext(silent) if output.isatty() else terminal_progress()


def _write_lists(model: Algorithm, top: int, output: TextIO, progress: Progress) -> None:
    data = model.data
    users, items = _csv_cells(data.user_ids), _csv_cells(data.catalogue.ids)
    output.write("userId,movieId,rank,score\n")
    done = 0
    for block in blocks(model, data.profiles):
        ranking = best(candidate_scores(model, block), top)
        rows, ranks = listed = np.nonzero(ranking.items != NO_ITEM)
        columns = users[rows + done], items[ranking.items[listed]], ranks + 1, ranking.scores[listed]
        output.write("".join(map("{},{},{},{:.9f}\n".format, *(column.tolist() for column in columns))))
        done += len(block)
        progress("Recommending", done, len(users))


def _csv_cells(ids: np.ndarray) -> np.ndarray:
    if ids.dtype.kind == "i":
        return ids
    return np.array([_csv_cell(text) for text in ids.tolist()], object)


def _csv_cell(text: str) -> str:
    text = escape_formula(text)
    return '"{}"'.format(text.replace('"', '""')) if set(text) & set(',"\n') else text
