"""Signals from other people's ratings."""

from abc import abstractmethod

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Source
from recommender.algorithms.hybrid.inputs import Inputs, last_times
from recommender.algorithms.hybrid.signal import Signal, Terms, compress, film_terms
from recommender.dataset import Dataset
from recommender.maths import ridge
from recommender.maths.neighbours import neighbour_sums
from recommender.maths.sparse import binary, keep_cells, row_sums, scale_columns, scale_rows, with_values

AUXILIARY_ITEMS = 1500  # the most-rated items, where ratings are plentiful enough to relate
RECEPTION_SHRINKAGE = 5  # imagined neutral ratings of each film
NEIGHBOURS, INVERSE_TEMPERATURE = 300, 0.9
SHORT_PROFILE, LONG_PROFILE = 20, 60
CONTEMPORARY_YEARS, DISTANT_WEIGHT = 1.0, 0.1


class CoOccurrence(Signal):
    """Films that are rated along with yours: EASE (Steck 2019) on stars / the rater's mean, compressed."""

    name = "co-occurrence"
    source = Source.RATED_ITEM
    choosing = (0.1, 0.9, 1.7)

    def values(self, inputs: Inputs) -> np.ndarray:
        return compress(inputs.expected, inputs)

    def terms(self, inputs: Inputs, items: np.ndarray) -> Terms:
        shares = inputs.reconstruction.shares(items)
        return film_terms(inputs.normalised.indices, shares, self.cached_values(inputs)[0, items])


class TwoSteps(Signal):
    """Films that are rated along with those: the same ridge applied twice, compressed."""

    name = "two-steps"
    source = Source.RATED_ITEM
    choosing = (0.6, 0.6, 0.6)

    def values(self, inputs: Inputs) -> np.ndarray:
        return compress(inputs.reconstruction.twice(AUXILIARY_ITEMS) / inputs.base["scales"], inputs)

    def terms(self, inputs: Inputs, items: np.ndarray) -> Terms:
        shares = inputs.reconstruction.shares_twice(AUXILIARY_ITEMS, items)
        return film_terms(inputs.normalised.indices, shares, self.cached_values(inputs)[0, items])


class AuxiliaryRidge(Signal):
    """A smaller ridge reconstruction, of another reading of the ratings."""

    source = Source.RATED_ITEM
    regularisation: float

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        return not data.implicit

    @abstractmethod
    def matrix(self, inputs: Inputs) -> csr_array: ...

    def learn(self, training: Inputs, data: Dataset) -> None:
        self.rows = self.matrix(training)
        penalty = self.regularisation * training.base["typical_size"]
        self.solution = ridge.solve(self.rows, penalty, AUXILIARY_ITEMS)

    def reconstruction(self, inputs: Inputs) -> ridge.LeaveOneOut:
        return inputs.cached(
            (self, "ridge"),
            lambda: ridge.LeaveOneOut(self.solution, self.matrix(inputs), inputs.own_rows(self.rows)),
        )

    def terms(self, inputs: Inputs, items: np.ndarray) -> Terms:
        found = self.reconstruction(inputs)
        return film_terms(found.given.indices, found.shares(items), self.cached_values(inputs)[0, items])


class LikedCoOccurrence(AuxiliaryRidge):
    """Films that are liked along with yours: EASE on 1 for each rating from the mean up, compressed."""

    name = "liked-co-occurrence"
    choosing, liking = (0.15, 0.25, 0.6), (0.1, 0.3, 0.5)
    regularisation = 1.2

    def matrix(self, inputs: Inputs) -> csr_array:
        return binary(keep_cells(inputs.centred, inputs.centred.data >= 0))

    def values(self, inputs: Inputs) -> np.ndarray:
        return compress(self.reconstruction(inputs).predictions(), inputs)


class Residuals(AuxiliaryRidge):
    """Where you differ from the crowd: EASE on stars − the rater's mean − the film's `reception`."""

    name = "residuals"
    choosing, liking = (0.3, 0.25, 0.2), (0.4, 0.4, 0.25)
    regularisation = 2.5

    def learn(self, training: Inputs, data: Dataset) -> None:
        self.receptions = receptions(training)
        super().learn(training, data)

    def matrix(self, inputs: Inputs) -> csr_array:
        """Each person's residuals, scaled to a spread of about 1."""
        centred = inputs.centred
        residuals = centred.data - self.receptions[centred.indices]
        variances = (row_sums(with_values(centred, residuals**2)) + 3) / (inputs.profiles.counts + 4)
        return scale_rows(with_values(centred, residuals), variances**-0.5)

    def values(self, inputs: Inputs) -> np.ndarray:
        return 3 * self.reconstruction(inputs).predictions()  # to about the spread of the other signals


class Neighbours(Signal):
    """The choices of the raters likeliest to have made your ratings, and nearest to you in time.

    A rater's log likelihood is Σ stars / mean × ln(1 + 2 × the film's share of their ratings / of all).
    It fades out as a profile grows, because `co-occurrence` then knows better.
    """

    name = "neighbours"
    source = Source.SIMILAR_RATERS
    choosing = (0.9, 0.4, 0.0)

    def learn(self, training: Inputs, data: Dataset) -> None:
        normalised = training.normalised
        sizes = row_sums(normalised) + 5
        totals = np.bincount(normalised.indices, normalised.data, normalised.shape[1]) + 3
        lifts = scale_columns(scale_rows(normalised, 1 / sizes), totals.sum() / totals)
        self.likelihoods = with_values(lifts, np.log1p(2 * lifts.data, dtype=np.float32)).T.tocsr()
        self.choices = scale_rows(normalised, sizes**-0.5)
        self.times = last_times(data.profiles).astype(np.float32)

    def values(self, inputs: Inputs) -> np.ndarray:
        fades = _fades(inputs)
        sums, rows = np.zeros(inputs.normalised.shape, np.float32), np.flatnonzero(fades)
        if len(rows) and len(self.times):
            people = inputs.profiles.take(rows)
            given = scale_rows(
                inputs.normalised[rows], INVERSE_TEMPERATURE / np.sqrt(inputs.counts[rows].clip(1))
            )
            logs = (given @ self.likelihoods).toarray()
            people.zero_non_neighbours(logs)
            weights = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -40))
            gaps = np.abs(inputs.now[rows, None].astype(np.float32) - self.times)
            weights *= DISTANT_WEIGHT + np.exp(-np.minimum(gaps / CONTEMPORARY_YEARS, 20))
            weights *= logs > 0
            sums[rows] = neighbour_sums(weights, people, NEIGHBOURS, self.choices)
        return compress(sums, inputs) * fades[:, None]


class Popularity(Signal):
    """ln(1 + ratings), less its mean over all ratings. It fades out as `neighbours` does."""

    name = "popularity"
    source = Source.POPULARITY
    choosing = (0.4, 0.2, 0.0)
    refit_in_folds = True

    def learn(self, training: Inputs, data: Dataset) -> None:
        counts = data.profiles.item_counts
        logs = np.log1p(counts, dtype=np.float32)
        self.row = logs[None] - np.float32(logs @ counts / max(counts.sum(), 1))

    def values(self, inputs: Inputs) -> np.ndarray:
        return _fades(inputs)[:, None] * self.row


def _fades(inputs: Inputs) -> np.ndarray:
    return np.interp(inputs.counts, (SHORT_PROFILE, LONG_PROFILE), (1, 0)).astype(np.float32)


def receptions(training: Inputs) -> np.ndarray:
    centred = training.centred
    totals = np.bincount(centred.indices, centred.data, centred.shape[1])
    return (totals / (training.profiles.item_counts + RECEPTION_SHRINKAGE)).astype(np.float32)


class Reception(Signal):
    """Σ (stars − the rater's mean) / (ratings + RECEPTION_SHRINKAGE), over the film's ratings."""

    name = "reception"
    source = Source.RECEPTION
    choosing, liking = (0.8, 0.6, 0.3), (1.0, 0.7, 0.7)
    refit_in_folds = True

    def learn(self, training: Inputs, data: Dataset) -> None:
        self.row = receptions(training)[None]

    def values(self, inputs: Inputs) -> np.ndarray:
        return self.row
