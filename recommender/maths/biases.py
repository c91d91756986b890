"""The bias baseline for ratings: the mean, plus how far the film and the person each tend to be from it."""

from typing import TypedDict

import numpy as np

from recommender.maths.sparse import row_sums, with_values
from recommender.profiles import Profiles

LOWEST, HIGHEST = 0.5, 5.0
USUAL_STARS, USUAL_STARS_WEIGHT = 3.4, 20  # the mean, until the data has ratings of its own
ITEM_DOUBT, PERSON_DOUBT = 4, 4  # imagined ratings at the mean


class Biases(TypedDict):
    mean: float
    items: np.ndarray


def mean_stars(profiles: Profiles) -> float:
    stars = profiles.ratings.data
    return (float(stars.sum(dtype=np.float64)) + USUAL_STARS * USUAL_STARS_WEIGHT) / (
        len(stars) + USUAL_STARS_WEIGHT
    )


def learn_biases(profiles: Profiles) -> Biases:
    ratings = profiles.ratings
    biases = Biases(mean=mean_stars(profiles), items=np.zeros(ratings.shape[1]))
    counts = profiles.item_counts
    for _ in range(3):
        left = ratings.data - biases["mean"] - np.repeat(person_biases(biases, profiles), profiles.counts)
        biases["items"] = np.bincount(ratings.indices, left, len(counts)) / (counts + ITEM_DOUBT)
    return biases


def person_biases(biases: Biases, profiles: Profiles) -> np.ndarray:
    ratings = profiles.ratings
    left = ratings.data - biases["mean"] - biases["items"][ratings.indices]
    return row_sums(with_values(ratings, left)) / (profiles.counts + PERSON_DOUBT)


def predict(biases: Biases, profile: Profiles, items: np.ndarray) -> np.ndarray:
    return np.clip(biases["mean"] + biases["items"][items] + person_biases(biases, profile), LOWEST, HIGHEST)
