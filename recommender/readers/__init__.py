"""Reading data sets from files."""

from pathlib import Path

from recommender.dataset import Dataset
from recommender.progress import Progress, silent
from recommender.readers.movielens import read_movielens
from recommender.readers.source import open_source


def read_dataset(path: Path, progress: Progress = silent) -> Dataset:
    """The data set in a folder or zip. An InputError names the file, line and cause of any fault."""
    with open_source(path) as source:
        return read_movielens(source, progress)
