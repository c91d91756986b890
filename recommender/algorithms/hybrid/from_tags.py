"""Signals from what films are: their tags and years. They work for a film that nobody has rated."""

import numpy as np

from recommender.algorithm import Source
from recommender.algorithms.hybrid.inputs import Inputs
from recommender.algorithms.hybrid.signal import Signal, TagSignal
from recommender.dataset import Dataset
from recommender.maths.sparse import incidence

TAG_SMOOTHING = 0.2, 1.0  # alone, and with a crowd, which leaves tags less to explain
ERA_SMOOTHING, OPINION_SHRINKAGE = 1.5, 1.0
ERA_YEARS = 6


class TagLift(TagSignal):
    """ln((observed + s) / (expected + s)): tags that you choose more, or less, than raters like you."""

    name = "tag-lift"
    choosing = (1.3, 1.9, 1.8)
    alone = (1.8, 0.8, 0.6), (0, 0, 0)

    def tag_weights(self, inputs: Inputs) -> np.ndarray:
        observed, expected = inputs.tags
        smoothing = float(np.interp(inputs.base["crowd"], (0, 1), TAG_SMOOTHING))
        return np.log((observed + smoothing) / (expected + smoothing))


class TagOpinion(TagSignal):
    """Σ (stars − your mean) × the tag's tf-idf / (observed + 1), over the films that you rated."""

    name = "tag-opinion"
    choosing, liking = (0.4, 0.4, 0.4), (0.9, 0.8, 0.5)
    alone = (0.6, 0.4, 0.6), (0.6, 0.5, 0.6)

    def tag_weights(self, inputs: Inputs) -> np.ndarray:
        totals = (inputs.centred @ inputs.base["vectors"]).toarray()
        if inputs.profiles.other_films:
            totals += (inputs.other_centred @ inputs.other_vectors).toarray()
        return totals / (inputs.tags[0] + OPINION_SHRINKAGE)


class Era(Signal):
    """ln((observed + s) / (expected + s)) of your films, each weighted by exp(−years from this one / 6)."""

    name = "era"
    source = Source.ERA
    choosing = (1.0, 0.9, 0.9)
    alone = (1.3, 1.1, 0.6), (0, 0, 0)
    collaborative = False

    def learn(self, training: Inputs, data: Dataset) -> None:
        years, self.columns = np.unique(data.catalogue.years, return_inverse=True)
        self.known_years = years
        self.years = incidence(np.arange(len(self.columns)), self.columns, (len(self.columns), len(years)))
        self.average = training.base["chances"] @ self.years
        gaps = np.abs(years[:, None].astype(float) - years)
        self.closeness = (np.exp(-np.minimum(gaps / ERA_YEARS, 20)) * (years > 0)).astype(np.float32)

    def values(self, inputs: Inputs) -> np.ndarray:
        others = None
        if (films := inputs.profiles.other_films) and len(self.known_years):
            dated = np.flatnonzero(films.years)
            nearest = np.abs(films.years[dated, None] - self.known_years).argmin(axis=1)
            others = incidence(dated, nearest, (len(films.ids), len(self.known_years)))
        by_year = inputs.observed_and_expected(self.years, self.average, others)
        observed, expected = (part @ self.closeness for part in by_year)
        return np.log((observed + ERA_SMOOTHING) / (expected + ERA_SMOOTHING)).take(self.columns, axis=1)
