"""Predicted ratings: the bias baseline, and a Gaussian process over what it gets wrong about a person."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from recommender.maths import ridge
from recommender.maths.biases import HIGHEST, LOWEST, Biases, person_biases
from recommender.profiles import Profiles

MOST_RATINGS = 500  # the closest to the films in question; the solve grows with their cube
PERSON_VARIANCE, TAG_VARIANCE = 0.25, 1.6  # against 1 for a rating's own noise


def predict_stars(
    baseline: Biases, vectors: csr_array, solution: ridge.Solution, profile: Profiles, items: np.ndarray
) -> np.ndarray:
    """baseline + K*(K + I)⁻¹errors, where K sums a constant, the tag cosine and the `residuals` ridge's H."""

    def covariance(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        shared_tags = (vectors[rows] @ vectors[columns].T).toarray().astype(np.float64)
        return PERSON_VARIANCE + TAG_VARIANCE * shared_tags + ridge.links(solution, rows, columns)

    level = baseline["mean"] + person_biases(baseline, profile)[0]
    rated = profile.ratings.indices
    errors = profile.ratings.data - level - baseline["items"][rated]
    predicted = level + baseline["items"][items]
    if len(rated) and len(items):
        cross = covariance(items, rated)
        used = np.argsort(-np.abs(cross - PERSON_VARIANCE).sum(axis=0), kind="stable")[:MOST_RATINGS]
        system = covariance(rated[used], rated[used]) + np.eye(len(used))
        predicted += cross[:, used] @ cho_solve(cho_factor(system, overwrite_a=True), errors[used])
    return predicted.clip(LOWEST, HIGHEST)
