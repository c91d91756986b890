"""Signals from other people's ratings."""

from abc import abstractmethod

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Source
from recommender.algorithms.hybrid.evidence import Evidence, last_times
from recommender.algorithms.hybrid.signal import Signal, Terms, compress, film_terms
from recommender.dataset import Dataset
from recommender.maths import ridge
from recommender.maths.neighbours import neighbour_sums
from recommender.maths.sparse import binary, keep_cells, row_sums, scale_columns, scale_rows, with_values

SIDE_SOLVE = 1500  # the most-rated items, where opinions are plentiful enough to relate
RECEPTION_DOUBT = 5  # imagined neutral ratings of each film
NEIGHBOURS, SHARPNESS = 300, 0.9
SHORT_PROFILE, LONG_PROFILE = 20, 60
CONTEMPORARY_YEARS, DISTANT_WEIGHT = 1.0, 0.1


class Together(Signal):
    """Films that are rated along with yours: ridge reconstruction, as in EASE."""

    name = "together"
    source = Source.RATED_ITEM
    choosing = (0.4, 1.4, 2.5)

    def values(self, evidence: Evidence) -> np.ndarray:
        return compress(evidence.expected, evidence)

    def terms(self, evidence: Evidence, items: np.ndarray) -> Terms:
        shares = evidence.together.shares(items)
        return film_terms(evidence.strengths.indices, shares, self.kept_values(evidence)[0, items])


class SideRidge(Signal):
    """A smaller ridge reconstruction, of another reading of the ratings."""

    source = Source.RATED_ITEM
    regularisation: float

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        return not data.implicit

    @abstractmethod
    def inputs(self, evidence: Evidence) -> csr_array: ...

    def learn(self, training: Evidence, data: Dataset) -> None:
        self.rows = self.inputs(training)
        self.solution = ridge.solve(
            self.rows, self.regularisation * training.basis["typical_size"], SIDE_SOLVE
        )

    def reconstruction(self, evidence: Evidence) -> ridge.LeavingOut:
        return evidence.once(
            (self, "ridge"), lambda: evidence.from_others(self.solution, self.inputs(evidence), self.rows)
        )

    def terms(self, evidence: Evidence, items: np.ndarray) -> Terms:
        found = self.reconstruction(evidence)
        return film_terms(found.given.indices, found.shares(items), self.kept_values(evidence)[0, items])


class LikedTogether(SideRidge):
    """Films that are liked along with the ones you liked."""

    name = "liked-together"
    choosing, liking = (0.15, 0.25, 0.6), (0.1, 0.3, 0.5)
    regularisation = 1.2

    def inputs(self, evidence: Evidence) -> csr_array:
        return binary(keep_cells(evidence.opinions, evidence.opinions.data >= 0))

    def values(self, evidence: Evidence) -> np.ndarray:
        return compress(self.reconstruction(evidence).predictions(), evidence)


class Taste(SideRidge):
    """Where you differ from the crowd, carried to the films on which people differ the same way."""

    name = "taste"
    choosing, liking = (0.3, 0.25, 0.2), (0.4, 0.4, 0.25)
    regularisation = 2.5

    def learn(self, training: Evidence, data: Dataset) -> None:
        self.receptions = receptions(training.opinions)
        super().learn(training, data)

    def inputs(self, evidence: Evidence) -> csr_array:
        """Each person's surprises, scaled to a spread of about 1."""
        opinions = evidence.opinions
        surprises = opinions.data - self.receptions[opinions.indices]
        variances = (row_sums(with_values(opinions, surprises**2)) + 3) / (evidence.profiles.counts + 4)
        return scale_rows(with_values(opinions, surprises), variances**-0.5)

    def values(self, evidence: Evidence) -> np.ndarray:
        return 3 * self.reconstruction(evidence).predictions()  # to about the spread of the other signals


class Neighbours(Signal):
    """The choices of the raters likeliest to have made your ratings, and nearest to you in time.

    A rater's log likelihood is Σ strength × ln(1 + 2 × the film's share of their ratings / of everyone's).
    It fades out as a profile grows, because `together` then knows better.
    """

    name = "neighbours"
    source = Source.SIMILAR_RATERS
    choosing = (1.0, 0.6, 0.0)

    def learn(self, training: Evidence, data: Dataset) -> None:
        strengths = training.strengths
        sizes = row_sums(strengths) + 5
        totals = np.bincount(strengths.indices, strengths.data, strengths.shape[1]) + 3
        lifts = scale_columns(scale_rows(strengths, 1 / sizes), totals.sum() / totals)
        self.likelihoods = with_values(lifts, np.log1p(2 * lifts.data, dtype=np.float32)).T.tocsr()
        self.choices = scale_rows(strengths, sizes**-0.5)
        self.times = last_times(data.profiles).astype(np.float32)

    def values(self, evidence: Evidence) -> np.ndarray:
        counts, fades = evidence.profiles.counts, _fades(evidence)
        sums, rows = np.zeros(evidence.strengths.shape, np.float32), np.flatnonzero(fades)
        if len(rows) and len(self.times):
            people = evidence.profiles.take(rows)
            given = scale_rows(evidence.strengths[rows], SHARPNESS / np.sqrt(np.maximum(counts[rows], 1)))
            logs = (given @ self.likelihoods).toarray()
            people.silence_non_neighbours(logs)
            weights = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -40))
            gaps = np.abs(evidence.now[rows, None].astype(np.float32) - self.times)
            weights *= DISTANT_WEIGHT + np.exp(-np.minimum(gaps / CONTEMPORARY_YEARS, 20))
            weights *= logs > 0
            sums[rows] = neighbour_sums(weights, people, NEIGHBOURS, self.choices)
        return compress(sums, evidence) * fades[:, None]


class Popularity(Signal):
    """ln(1 + ratings), less its mean over all ratings. It fades out as `neighbours` does."""

    name = "popularity"
    source = Source.POPULARITY
    choosing = (0.4, 0.2, 0.0)
    remembers = True

    def learn(self, training: Evidence, data: Dataset) -> None:
        counts = data.profiles.item_counts
        logs = np.log1p(counts, dtype=np.float32)
        self.row = logs[None] - np.float32(logs @ counts / max(counts.sum(), 1))

    def values(self, evidence: Evidence) -> np.ndarray:
        return _fades(evidence)[:, None] * self.row


def _fades(evidence: Evidence) -> np.ndarray:
    return np.interp(evidence.profiles.counts, (SHORT_PROFILE, LONG_PROFILE), (1, 0)).astype(np.float32)


def receptions(opinions: csr_array) -> np.ndarray:
    size = opinions.shape[1]
    totals = np.bincount(opinions.indices, opinions.data, size)
    return (totals / (np.bincount(opinions.indices, minlength=size) + RECEPTION_DOUBT)).astype(np.float32)


class Reception(Signal):
    """How far above their own means people rate the film."""

    name = "reception"
    source = Source.RECEPTION
    choosing, liking = (0.8, 0.6, 0.3), (1.0, 0.7, 0.7)
    remembers = True

    def learn(self, training: Evidence, data: Dataset) -> None:
        self.row = receptions(training.opinions)[None]

    def values(self, evidence: Evidence) -> np.ndarray:
        return self.row
