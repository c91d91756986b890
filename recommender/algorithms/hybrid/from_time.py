"""Signals from when ratings were made."""

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Source
from recommender.algorithms.hybrid.inputs import Inputs, exposures, missed
from recommender.algorithms.hybrid.signal import LEADING_FILMS, Signal, Terms, compress, film_terms
from recommender.dataset import Dataset
from recommender.maths import sparse

STEPS, STEP_DECAY = 4, 3.0
FEWEST_LINKS, MOST_LINKS, LINK_BUDGET = 60, 300, 60_000_000  # for each film; and times all ratings
RECENCY_YEARS = 3.0


class TimeSignal(Signal):
    source = Source.TIMELINESS

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        return bool(data.profiles.times.any())


class Session(TimeSignal):
    """Films that people rated within a few steps of yours, which is a closer tie than rating both.

    Σ stars / mean × link, compressed, where link(i, j) = proximity / √((ratings of i + 3)(ratings of j + 3)).
    """

    name = "session"
    choosing = (0.3, 0.9, 0.5)
    refit_in_folds = True

    def learn(self, training: Inputs, data: Dataset) -> None:
        ratings, size = data.profiles.ratings, len(data.catalogue)
        # Shuffled first, so that ratings of one moment do not link films by their ids.
        dated = np.random.default_rng(0).permutation(np.flatnonzero(data.profiles.times > 0))
        people = sparse.cell_rows(ratings)[dated].astype(np.int64)
        order = np.argsort((people << 36) + data.profiles.times[dated])
        films, people = ratings.indices[dated[order]], people[order]
        places = np.zeros(ratings.nnz, np.float32)  # in each user's order of rating, from 1
        places[dated[order]] = 1 + np.arange(len(people)) - np.searchsorted(people, people)
        self.places = sparse.keep_cells(sparse.with_values(ratings, places), places > 0)
        self.scales = ((np.bincount(films, minlength=size) + 3.0) ** -0.5).astype(np.float32)
        most = int(np.clip(LINK_BUDGET // max(len(films), 1), FEWEST_LINKS, MOST_LINKS))
        self.links = sparse.largest_in_rows(self._links(films, people), most)

    def values(self, inputs: Inputs) -> np.ndarray:
        sums, old = (inputs.normalised @ self.links).toarray(), inputs.own_rows(self.places)
        # A person's own links reach a film that they could be offered only if they took its rating back.
        for row in np.flatnonzero(sparse.row_sums(old - old.multiply(sparse.binary(inputs.normalised)))):
            sums[row] = self._shares(inputs.normalised[[row]], old[[row]]).sum(axis=0)
        return compress(sums, inputs)

    def terms(self, inputs: Inputs, items: np.ndarray) -> Terms:
        shares = self._shares(inputs.normalised, inputs.own_rows(self.places))[:, items].toarray()
        return film_terms(inputs.normalised.indices, shares, self.cached_values(inputs)[0, items])

    def _shares(self, given: csr_array, old: csr_array) -> csr_array:
        """For one person, rated films × items, without the links that their own `old` places made."""
        links = self.links[given.indices]
        if len(np.setdiff1d(old.indices, given.indices)):
            own = self._links(old.indices[np.argsort(old.data)], np.zeros(old.nnz))
            links = (links - own[given.indices]).maximum(0)
        return sparse.scale_rows(links, given.data)

    def _links(self, films: np.ndarray, people: np.ndarray) -> csr_array:
        near = _proximity(films, people, len(self.scales))
        return sparse.scale_rows(sparse.scale_columns(near, self.scales), self.scales)


def _proximity(films: np.ndarray, people: np.ndarray, size: int) -> csr_array:
    """Items × items: Σ exp(−steps / STEP_DECAY) over each time that two films stand that near."""
    keys = []
    for step in range(1, STEPS + 1):
        same = people[step:] == people[:-step]
        first, second = films[:-step][same], films[step:][same]
        pairs = np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)
        keys.append(pairs * 8 + step)
    ordered = np.sort(np.concatenate(keys))  # far quicker than having SciPy add up the repeats
    starts = np.flatnonzero(np.diff(ordered >> 3, prepend=-1))
    weights = np.exp(-np.arange(8, dtype=np.float32) / STEP_DECAY)[ordered & 7]
    rows, columns = (part.astype(np.int32) for part in np.divmod(ordered[starts] >> 3, size))
    upper = csr_array((np.add.reduceat(weights, starts), (rows, columns)), shape=(size, size))
    return upper + upper.T


class Recency(TimeSignal):
    """exp(−the film's age in years / 3), at the time that the list is for; −1 if it had not come out."""

    name = "recency"
    choosing = (0.8, 0.6, 0.6)
    alone = (0.6, 0.6, 0.6), (0, 0, 0)
    collaborative = False

    def learn(self, training: Inputs, data: Dataset) -> None:
        self.years, self.columns = np.unique(data.catalogue.years, return_inverse=True)

    def values(self, inputs: Inputs) -> np.ndarray:
        ages = inputs.now[:, None] + 1970 - self.years
        recency = np.where(ages < 0, -1, np.exp(-np.clip(ages / RECENCY_YEARS, 0, 20)))
        return (recency * (inputs.now > 0)[:, None]).astype(np.float32).take(self.columns, axis=1)


class Uptake(TimeSignal):
    """What a film's popularity would gain, had every rater still been rating when it came.

    With m its raters' enthusiasm, n raters in all and e who could rate it, that is the compressed
    m × max(1, (n + 10) / (e + 10) − 4), less the compressed m. So a few members can speak for a film that
    a crowd never had.
    """

    name = "uptake"
    source = Source.POPULARITY
    choosing = (3.0, 3.0, 3.0)
    collaborative = False
    refit_in_folds = True

    def learn(self, training: Inputs, data: Dataset) -> None:
        self.since, counts = exposures(data)[0], training.enthusiasm
        scaled = 2 * counts / max(np.sqrt(counts @ counts / LEADING_FILMS), 1e-3)
        self.row = (np.arcsinh(scaled * missed(data)) - np.arcsinh(scaled)).astype(np.float32)

    def values(self, inputs: Inputs) -> np.ndarray:
        now = np.where(inputs.now > 0, inputs.now, np.inf)
        return self.row * (now[:, None] >= self.since - 1)
