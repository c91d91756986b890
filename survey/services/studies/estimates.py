"""95% intervals over participants. Where the sample cannot support one, there is none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, stdtrit

from recommender.evaluation import intervals

FEWEST = 5  # with fewer values on a coarse, bounded scale, a t interval is not to be trusted
TAIL = (1 - intervals.CONFIDENCE) / 2


@dataclass(frozen=True)
class Estimate:
    people: int
    value: float | None = None
    low: float | None = None
    high: float | None = None


def mean(values: Sequence[float], least: float, most: float) -> Estimate:
    """Student's t, cut to the scale. Equal values give no interval, since one of no width would mislead."""
    if not values:
        return Estimate(0)
    if len(values) < FEWEST or _are_alike(values):
        return Estimate(len(values), float(np.mean(values)))
    value, low, high = intervals.difference(np.array(values), np.zeros(len(values)))
    return Estimate(len(values), value, max(low, least), min(high, most))


def gap(ours: Sequence[float], theirs: Sequence[float], span: float) -> Estimate:
    """mean(ours) − mean(theirs) for separate groups, by Welch (1947).

    With e = s² / n for each group, the variance is Σe, on (Σe)² / Σ(e² / (n − 1)) degrees of freedom.
    """
    sizes = np.array([len(ours), len(theirs)])
    people = int(sizes.sum())
    if not sizes.all():
        return Estimate(people)
    value = float(np.mean(ours) - np.mean(theirs))
    if sizes.min() < FEWEST or (_are_alike(ours) and _are_alike(theirs)):
        return Estimate(people, value)
    errors = np.array([np.var(ours, ddof=1), np.var(theirs, ddof=1)]) / sizes
    freedom = errors.sum() ** 2 / (errors**2 / (sizes - 1)).sum()
    margin = float(stdtrit(freedom, 1 - TAIL) * np.sqrt(errors.sum()))
    return Estimate(people, value, max(value - margin, -span), min(value + margin, span))


def percentage(count: int, people: int) -> Estimate:
    """Clopper and Pearson's (1934) exact interval, which holds for any sample: quantiles of two betas."""
    if not people:
        return Estimate(0)
    low = betaincinv(count, people - count + 1, TAIL) if count else 0
    high = betaincinv(count + 1, people - count, 1 - TAIL) if count < people else 1
    return Estimate(people, 100 * count / people, 100 * float(low), 100 * float(high))


def _are_alike(values: Sequence[float]) -> bool:
    return bool(np.ptp(values) < 1e-9)
