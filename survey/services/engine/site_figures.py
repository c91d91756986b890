"""The dashboard's figures. They count private ratings too, so each build works them out from all the data."""

import time
from typing import TypedDict

import numpy as np

from recommender.dataset import Dataset

MOST_PERIODS, FEWEST_PERIODS = 60, 14
WELL_RATED = 5
DAY = 86_400
UNITS = {"day": "D", "month": "M", "year": "Y"}


class History(TypedDict):
    unit: str  # one of UNITS
    periods: list[tuple[str, int]]  # each one's first day (ISO, in UTC) and its ratings
    left_out: int  # undated, or before the first period


class Figures(TypedDict):
    raters: int
    recent_raters: int  # in the 30 days before the snapshot
    ratings: int
    recent_ratings: int
    films: int
    rated_films: int
    well_rated_films: int
    tagged_films: int
    tags: int
    history: History


def count(data: Dataset) -> Figures:
    profiles, item_tags = data.profiles, data.item_tags
    recent = np.flatnonzero(profiles.times > time.time() - 30 * DAY)
    return Figures(
        raters=int(np.count_nonzero(profiles.counts)),
        recent_raters=int(np.count_nonzero(np.diff(np.searchsorted(recent, profiles.ratings.indptr)))),
        ratings=profiles.ratings.nnz,
        recent_ratings=len(recent),
        films=len(data.catalogue),
        rated_films=int(np.count_nonzero(profiles.item_counts)),
        well_rated_films=int(np.count_nonzero(profiles.item_counts >= WELL_RATED)),
        tagged_films=int(np.count_nonzero(np.diff(item_tags.indptr))),
        tags=int(np.count_nonzero(np.bincount(item_tags.indices))),
        history=history(profiles.times),
    )


def history(times: np.ndarray) -> History:
    """Counts by the shortest unit that covers them all, up to the latest rating."""
    per_day = np.bincount(times[times > 0] // DAY)
    days = np.flatnonzero(per_day)
    if not len(days):
        return History(unit="day", periods=[], left_out=len(times))
    for unit in UNITS:
        periods = days.astype("datetime64[D]").astype(f"datetime64[{UNITS[unit]}]")
        ages = (periods[-1] - periods).astype(np.int64)
        if ages[0] < MOST_PERIODS:
            break
    counts = np.bincount(ages, per_day[days], FEWEST_PERIODS)[:MOST_PERIODS].astype(np.int64)
    starts = (periods[-1] - np.arange(len(counts))).astype("datetime64[D]")
    counted = list(zip(starts.astype(str).tolist(), counts.tolist(), strict=True))
    return History(unit=unit, periods=counted[::-1], left_out=len(times) - int(counts.sum()))
