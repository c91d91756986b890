"""The naive Bayes classifier over a person's model (3.16-3.23)."""

import numpy as np
from scipy.sparse import csr_array

from recommender.maths.sparse import cell_rows, row_sums, with_values
from recommender.profiles import Profiles


def log_prior(profiles: Profiles) -> np.ndarray:
    """ln((positives + 1) / (negatives + 1)) for each person."""
    return np.log((np.diff(profiles.positives.indptr) + 1) / (np.diff(profiles.negatives.indptr) + 1))


def log_odds(positive: csr_array, negative: csr_array) -> csr_array:
    """ln(P(t|pos) / P(t|neg)) for each tag in either class, from the classes' people × tags masses.

    P(t|class) = (1 + mass) / (V + the class's total mass), where V counts the tags of both classes.
    """
    vocabulary = np.diff(positive.indptr) + np.diff(negative.indptr)
    masses = positive + 1j * negative  # lines the two up, and no cell can cancel to zero and be dropped
    people = cell_rows(masses)
    liked = (1 + masses.data.real) / (vocabulary + row_sums(positive))[people]
    disliked = (1 + masses.data.imag) / (vocabulary + row_sums(negative))[people]
    return with_values(masses, np.log(liked / disliked))
