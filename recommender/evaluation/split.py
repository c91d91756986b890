"""What a protocol makes of a data set, and the one place where data is hidden from models."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.maths.sparse import cell_rows
from recommender.profiles import Taggings


@dataclass(frozen=True)
class Split:
    """Users and items keep their positions. Only `train` may reach a model."""

    train: Dataset
    liked: csr_array  # users × items: the held-out positives
    disliked: csr_array  # the held-out negatives
    groups: dict[str, np.ndarray]  # each reported group's user rows, ascending and never empty
    allowed: np.ndarray | None = None  # a mask of the items to rank; None for all


def without(data: Dataset, hidden: csr_array, hidden_taggings: np.ndarray | None = None) -> Dataset:
    """The data less the ratings, times and taggings on the `hidden` pairs, and less the marked taggings."""
    profiles = data.profiles
    ratings, taggings = profiles.ratings, profiles.taggings
    lost = _stored(hidden, taggings.users, taggings.items)
    if hidden_taggings is not None:
        lost |= hidden_taggings
    kept = profiles.keep(~_stored(hidden, cell_rows(ratings), ratings.indices), ~lost)
    return replace(data, profiles=kept)


def on_pairs(taggings: Taggings, pairs: csr_array) -> np.ndarray:
    """A mask of the taggings that sit on those (user, item) pairs."""
    return _stored(pairs, taggings.users, taggings.items)


def _stored(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix[rows, columns] != 0 if len(rows) else np.zeros(0, bool)


def sample_users(data: Dataset, count: int, random: np.random.Generator) -> Dataset:
    """The same catalogue with `count` of its raters, and nothing that anyone else rated or tagged."""
    raters = np.flatnonzero(np.diff(data.profiles.known.indptr))
    if count > len(raters):
        raise InputError(f"Cannot sample {count:,} users: only {len(raters):,} have rated or tagged.")
    rows = np.sort(random.choice(raters, count, replace=False))
    profiles = replace(data.profiles.take(rows), training_rows=np.arange(count))
    return replace(data, user_ids=data.user_ids[rows], profiles=profiles)
