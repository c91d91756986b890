"""Public data, arranged for the accuracy benchmarks."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from recommender.dataset import Dataset, positions
from recommender.evaluation.split import Split
from recommender.maths.sparse import cell_rows, incidence
from recommender.profiles import NOT_IN_TRAINING, Profiles, Taggings, rating_matrix
from recommender.readers import read_dataset
from recommender.titles.normalising import display_titles, fold

STARTER = Path(__file__).parents[1] / "fixtures" / "starter"


def on_starter(data: Dataset, last_year: int = 0) -> Dataset:
    """Its ratings of the starter's films, by IMDb id or else by title and year.

    Films after `last_year` are left out, which by default is that of the latest rated one.
    """
    starter = read_dataset(STARTER)
    ours, theirs = starter.catalogue, data.catalogue

    def keys(catalogue):
        if theirs.imdb_ids.any():
            return catalogue.imdb_ids.tolist()
        return [
            (fold(display_titles(title)[0]), year)
            for title, year in zip(catalogue.titles, catalogue.years, strict=True)
        ]

    places = {key: place for place, key in enumerate(keys(ours)) if key}
    people = data.profiles
    films = np.array([places.get(key, -1) for key in keys(theirs)])[people.ratings.indices]
    cells = cell_rows(people.ratings), films, people.ratings.data, people.times
    ratings, times = rating_matrix(*(column[films >= 0] for column in cells), (len(people), len(ours)))
    joined = Dataset(ours, data.user_ids, Profiles(ratings, times, Taggings.none(), np.arange(len(people))))
    return joined.with_items(ours.years <= (last_year or ours.years[ratings.indices].max()))


def undated(data: Dataset) -> Dataset:
    return replace(data, profiles=replace(data.profiles, times=np.zeros_like(data.profiles.times)))


def outside(split: Split) -> Split:
    """Its people as newcomers to whichever model scores them, as members who do not share are."""
    people = replace(split.train.profiles, training_rows=np.full(len(split.train.profiles), NOT_IN_TRAINING))
    return replace(split, train=replace(split.train, profiles=people))


def published_split(folder: Path) -> Split:
    """train.tsv and test.tsv, whose lines start with a user and an item. Only trained-on items are sought."""
    train, test = (np.loadtxt(folder / name, int, usecols=(0, 1)) for name in ("train.tsv", "test.tsv"))
    ratings: dict[int, dict[int, float]] = {}
    for user, item in train.tolist():
        ratings.setdefault(user, {})[item] = 1
    data = replace(Dataset.from_records(dict.fromkeys(train[:, 1].tolist(), ()), ratings), implicit=True)
    users, items = positions(data.user_ids, test[:, 0]), positions(data.catalogue.ids, test[:, 1])
    known, shape = (users >= 0) & (items >= 0), data.profiles.ratings.shape
    liked = incidence(users[known], items[known], shape)
    return Split(data, liked, csr_array(shape), {"all": np.unique(users[known])})
