"""The dashboard's figures: from the snapshot's arrays, once for each snapshot."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from recommender.dataset import Dataset
from survey.models import SiteState
from survey.services import snapshots
from survey.services.memo import Memo

MOST_PERIODS, FEWEST_PERIODS = 60, 14
WELL_RATED = 5
DAY = 86_400
UNITS = {"day": "D", "month": "M", "year": "Y"}

_figures: Memo["Figures"] = Memo(1)


@dataclass(frozen=True)
class History:
    unit: str  # one of UNITS
    periods: list[tuple[date, int]]  # each one's first day (UTC) and its ratings
    left_out: int  # undated, or before the first period


@dataclass(frozen=True)
class Figures:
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


def figures(state: SiteState) -> Figures | None:
    """None until there is a snapshot. This never builds one."""
    snapshot = snapshots.published(state)
    if snapshot is None:
        return None
    return _figures.get(snapshot.folder, lambda: _count(snapshot.data, snapshot.time))


def _count(data: Dataset, now: int) -> Figures:
    profiles, item_tags = data.profiles, data.item_tags
    per_film = np.bincount(profiles.ratings.indices)
    recent = np.flatnonzero(profiles.times > now - 30 * DAY)
    return Figures(
        raters=int(np.count_nonzero(profiles.counts)),
        recent_raters=int(np.count_nonzero(np.diff(np.searchsorted(recent, profiles.ratings.indptr)))),
        ratings=profiles.ratings.nnz,
        recent_ratings=len(recent),
        films=len(data.catalogue),
        rated_films=int(np.count_nonzero(per_film)),
        well_rated_films=int(np.count_nonzero(per_film >= WELL_RATED)),
        tagged_films=int(np.count_nonzero(np.diff(item_tags.indptr))),
        tags=int(np.count_nonzero(np.bincount(item_tags.indices))),
        history=history(profiles.times),
    )


def history(times: np.ndarray) -> History:
    """Counts by the shortest unit that covers them all, up to the latest rating."""
    per_day = np.bincount(times[times > 0] // DAY)
    days = np.flatnonzero(per_day)
    if not len(days):
        return History("day", [], len(times))
    for unit in UNITS:
        periods = days.astype("datetime64[D]").astype(f"datetime64[{UNITS[unit]}]")
        ages = (periods[-1] - periods).astype(np.int64)
        if ages[0] < MOST_PERIODS:
            break
    counts = np.bincount(ages, per_day[days], FEWEST_PERIODS)[:MOST_PERIODS].astype(np.int64)
    starts = (periods[-1] - np.arange(len(counts))).astype("datetime64[D]")
    counted = list(zip(starts.tolist(), counts.tolist(), strict=True))
    return History(unit, counted[::-1], len(times) - int(counts.sum()))
