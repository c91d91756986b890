from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike


def least_count(films: ArrayLike, min_support: float) -> np.ndarray:
    """The fewest films, never 0, that make up at least `min_support` of each number of `films`."""
    # In whole numbers, because 0.28 × 25 is 7.000000000000001 in floats.
    share = Fraction(min_support).limit_denominator(1_000_000)
    return np.maximum(1, -(-np.asarray(films, np.int64) * share.numerator // share.denominator))
