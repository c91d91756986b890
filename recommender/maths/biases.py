"""The bias baseline: stars ≈ μ + b(item) + b(person), each b = Σ residuals / (ratings + shrinkage)."""

from typing import TypedDict

import numpy as np

from recommender.maths.sparse import row_sums, with_values
from recommender.profiles import Profiles

LOWEST, HIGHEST = 0.5, 5.0
PRIOR_STARS, PRIOR_RATINGS = 3.4, 20  # the mean, until the data has ratings of its own
ITEM_SHRINKAGE, PERSON_SHRINKAGE = 4, 4  # imagined ratings at the mean


class Biases(TypedDict):
    mean: float
    items: np.ndarray


def mean_stars(profiles: Profiles) -> float:
    total = float(profiles.ratings.data.sum(dtype=np.float64))
    return (total + PRIOR_STARS * PRIOR_RATINGS) / (profiles.ratings.nnz + PRIOR_RATINGS)


def learn_biases(profiles: Profiles, acclaim: np.ndarray) -> Biases:
    ratings = profiles.ratings
    biases = Biases(mean=mean_stars(profiles), items=np.zeros(ratings.shape[1]))
    counts = profiles.item_counts
    prior = np.where(acclaim > 0, acclaim - biases["mean"], 0) if len(acclaim) else 0
    for _ in range(3):
        left = ratings.data - biases["mean"] - np.repeat(person_biases(biases, profiles), profiles.counts)
        biases["items"] = (np.bincount(ratings.indices, left, len(counts)) + ITEM_SHRINKAGE * prior) / (
            counts + ITEM_SHRINKAGE
        )
    return biases


def person_biases(biases: Biases, profiles: Profiles) -> np.ndarray:
    profiles = profiles.whole
    ratings = profiles.ratings
    left = ratings.data - biases["mean"] - np.append(biases["items"], 0).take(ratings.indices, mode="clip")
    return row_sums(with_values(ratings, left)) / (profiles.counts + PERSON_SHRINKAGE)


def predict(biases: Biases, profile: Profiles, items: np.ndarray) -> np.ndarray:
    return np.clip(biases["mean"] + biases["items"][items] + person_biases(biases, profile), LOWEST, HIGHEST)
