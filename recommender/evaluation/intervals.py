"""95% confidence intervals from paired observations, by Student's t."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

CONFIDENCE = 0.95


class Interval(NamedTuple):
    """The bounds are NaN when there is only one observation."""

    value: float
    low: float
    high: float


def difference(ours: np.ndarray, theirs: np.ndarray) -> Interval:
    return _around(np.mean(ours - theirs), ours - theirs)


def ratio(ours: np.ndarray, theirs: np.ndarray) -> Interval:
    """r = mean(ours) / mean(theirs). By the delta method, it varies as (ours - r · theirs) / mean(theirs)."""
    base = theirs.mean() or np.nan
    value = ours.mean() / base
    return _around(value, (ours - value * theirs) / base)


def _around(value: float, terms: np.ndarray) -> Interval:
    count, margin = len(terms), np.nan
    if count > 1:
        margin = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * terms.std(ddof=1) / np.sqrt(count)
    return Interval(float(value), float(value - margin), float(value + margin))
