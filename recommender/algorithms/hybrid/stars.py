"""Predicted ratings: the bias baseline, and a Gaussian process over what it gets wrong about a person."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from recommender.maths import biases, ridge
from recommender.profiles import Profiles

MOST_RATINGS = 500  # the closest to the films in question; the solve grows with their cube
PERSON, TAGS, TASTE = 0.25, 1.6, 1.0  # variances, against 1 for a rating's own noise


def predict_stars(
    baseline: biases.Biases, vectors: csr_array, taste: ridge.Solution, profile: Profiles, items: np.ndarray
) -> np.ndarray:
    """Two films' errors covary by a constant, their tag cosine, and how alike they surprise people."""

    def covariance(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        shared_tags = (vectors[rows] @ vectors[columns].T).toarray().astype(np.float64)
        return PERSON + TAGS * shared_tags + TASTE * ridge.links(taste, rows, columns)

    level = baseline["mean"] + biases.person_biases(baseline, profile)[0]
    rated = profile.ratings.indices
    errors = profile.ratings.data - level - baseline["items"][rated]
    predicted = level + baseline["items"][items]
    if len(rated) and len(items):
        cross = covariance(items, rated)
        used = np.argsort(-np.abs(cross - PERSON).sum(axis=0), kind="stable")[:MOST_RATINGS]
        system = covariance(rated[used], rated[used]) + np.eye(len(used))
        predicted += cross[:, used] @ cho_solve(cho_factor(system, overwrite_a=True), errors[used])
    return predicted.clip(biases.LOWEST, biases.HIGHEST)
