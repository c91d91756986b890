"""Signals from when ratings were made."""

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Source
from recommender.algorithms.hybrid.evidence import Evidence
from recommender.algorithms.hybrid.signal import Signal, Terms, compress, film_terms
from recommender.dataset import Dataset
from recommender.maths.sparse import cell_rows, largest_in_rows, scale_columns, scale_rows

STEPS, STEP_DECAY = 4, 3.0
FEWEST_LINKS, MOST_LINKS, LINK_BUDGET = 60, 300, 60_000_000  # for each film; and times all ratings
FRESH_YEARS = 3.0


class TimeSignal(Signal):
    source = Source.TIMELINESS

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        return bool(data.profiles.times.any())


class Sitting(TimeSignal):
    """Films that people rated within a few steps of yours, which is a closer tie than rating both."""

    name = "sitting"
    choosing = (0.3, 0.9, 0.5)
    remembers = True

    def learn(self, training: Evidence, data: Dataset) -> None:
        ratings, size = data.profiles.ratings, len(data.catalogue)
        dated = np.flatnonzero(data.profiles.times > 0)
        self.links = csr_array((size, size), dtype=np.float32)
        if not len(dated):
            return
        # Shuffled first, so that ratings of one moment do not link films by their ids.
        dated = np.random.default_rng(0).permutation(dated)
        people = cell_rows(ratings)[dated].astype(np.int64)
        order = np.argsort((people << 36) + data.profiles.times[dated])
        films = ratings.indices[dated[order]]
        near = _nearness(films, people[order], size)
        scales = ((np.bincount(films, minlength=size) + 3.0) ** -0.5).astype(np.float32)
        links = int(np.clip(LINK_BUDGET // len(films), FEWEST_LINKS, MOST_LINKS))
        self.links = largest_in_rows(scale_rows(scale_columns(near, scales), scales), links)

    def values(self, evidence: Evidence) -> np.ndarray:
        return compress((evidence.strengths @ self.links).toarray(), evidence)

    def terms(self, evidence: Evidence, items: np.ndarray) -> Terms:
        given = evidence.strengths
        shares = given.data[:, None] * self.links[given.indices][:, items].toarray()
        return film_terms(given.indices, shares, self.kept_values(evidence)[0, items])


def _nearness(films: np.ndarray, people: np.ndarray, size: int) -> csr_array:
    """Items × items: Σ exp(−steps / STEP_DECAY) over each time that two films stand that near."""
    keys = []
    for step in range(1, STEPS + 1):
        same = people[step:] == people[:-step]
        first, second = films[:-step][same], films[step:][same]
        keys.append(
            (np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)) * 8 + step
        )
    ordered = np.sort(np.concatenate(keys))  # far quicker than having SciPy add up the repeats
    starts = np.flatnonzero(np.diff(ordered >> 3, prepend=-1))
    weights = np.exp(-np.arange(8, dtype=np.float32) / STEP_DECAY)[ordered & 7]
    rows, columns = (part.astype(np.int32) for part in np.divmod(ordered[starts] >> 3, size))
    upper = csr_array((np.add.reduceat(weights, starts), (rows, columns)), shape=(size, size))
    return upper + upper.T


class Fresh(TimeSignal):
    """How recently the film had come out, at the time that the list is for; −1 if it had not."""

    name = "fresh"
    choosing = (0.8, 0.6, 0.6)
    collaborative = False

    def learn(self, training: Evidence, data: Dataset) -> None:
        self.years, self.columns = np.unique(data.catalogue.years, return_inverse=True)

    def values(self, evidence: Evidence) -> np.ndarray:
        ages = evidence.now[:, None] + 1970 - self.years
        freshness = np.where(ages < 0, -1, np.exp(-np.clip(ages / FRESH_YEARS, 0, 20)))
        return (freshness * (evidence.now > 0)[:, None]).astype(np.float32).take(self.columns, axis=1)
