"""95% confidence intervals from paired observations, by Student's t."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

CONFIDENCE = 0.95


class Interval(NamedTuple):
    """The bounds are NaN when there is only one user."""

    value: float
    low: float
    high: float


def difference(ours: np.ndarray, theirs: np.ndarray, users: Sequence[np.ndarray] = ()) -> Interval:
    """`users` has the ids that each seed tested, and the observations are theirs, seed after seed.

    Without it, each observation is another user's. Means are over a seed's users, then over seeds.
    """
    sample = _Sample(ours - theirs, users)
    return sample.around(sample.mean(ours - theirs), ours - theirs)


def ratio(ours: np.ndarray, theirs: np.ndarray, users: Sequence[np.ndarray] = ()) -> Interval:
    """r = mean(ours) / mean(theirs). By the delta method, it varies as (ours - r · theirs) / mean(theirs)."""
    sample = _Sample(ours - theirs, users)
    base = sample.mean(theirs) or np.nan
    value = sample.mean(ours) / base
    return sample.around(value, (ours - value * theirs) / base)


class _Sample:
    """Whose each observation is, and under which seed. Those that are NaN are left out."""

    def __init__(self, values: np.ndarray, users: Sequence[np.ndarray]) -> None:
        users = users or [np.arange(len(values))]
        seeds = np.repeat(np.arange(len(users)), [len(tested) for tested in users])
        self.defined = ~np.isnan(values)
        self.users = np.unique_inverse(np.concatenate(users)[self.defined]).inverse_indices
        _, self.seeds, sizes = np.unique(seeds[self.defined], return_inverse=True, return_counts=True)
        self.weights = 1 / (len(sizes) * sizes[self.seeds])

    def mean(self, values: np.ndarray) -> float:
        return float(self.weights @ values[self.defined]) if len(self.weights) else np.nan

    def around(self, value: float, terms: np.ndarray) -> Interval:
        """Errors clustered by user and by seed (Cameron, Gelbach and Miller 2011).

        A user's results under several seeds are not independent, so they count as one. A seed adds only what
        it moves for all its users at once, as by its choice of new films. The degrees of freedom of the sum
        are Satterthwaite's.
        """
        errors = self.weights * (terms[self.defined] - self.mean(terms))
        by_user, by_seed = np.bincount(self.users, errors), np.bincount(self.seeds, errors)
        if len(by_user) < 2:
            return Interval(value, np.nan, np.nan)
        variance, freedom = _variance(by_user), len(by_user) - 1.0
        if len(by_seed) > 1 and (shared := _variance(by_seed) - _variance(errors)) > 0:
            denominator = variance**2 / freedom + _variance(by_seed) ** 2 / (len(by_seed) - 1)
            freedom = max((variance + shared) ** 2 / denominator, 1)
            variance += shared
        margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(variance))
        return Interval(value, value - margin, value + margin)


def _variance(errors: np.ndarray) -> float:
    """Of the sum of independent errors that are centred on zero."""
    return float(errors @ errors) * len(errors) / (len(errors) - 1)
