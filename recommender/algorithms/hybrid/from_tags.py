"""Signals from what films are: their tags and years. They work for a film that nobody has rated."""

import numpy as np

from recommender.algorithm import Source
from recommender.algorithms.hybrid.evidence import Evidence, average_row
from recommender.algorithms.hybrid.signal import Signal, TagSignal
from recommender.dataset import Dataset
from recommender.maths.sparse import incidence

TAG_DOUBT, ERA_DOUBT, OPINION_DOUBT = 1.0, 3.0, 1.0
ERA_YEARS = 3


class TagLift(TagSignal):
    """ln((observed + 1) / (expected + 1)): tags that you choose more, or less, than raters like you."""

    name = "tag-lift"
    choosing = (1.3, 1.9, 1.8)

    def tastes(self, evidence: Evidence) -> np.ndarray:
        observed, expected = evidence.tags
        return np.log((observed + TAG_DOUBT) / (expected + TAG_DOUBT))


class TagOpinion(TagSignal):
    """How far above your mean you rate the films with each tag."""

    name = "tag-opinion"
    choosing, liking = (0.4, 0.4, 0.4), (0.9, 0.8, 0.5)

    def tastes(self, evidence: Evidence) -> np.ndarray:
        totals = (evidence.opinions @ evidence.basis["vectors"]).toarray()
        return totals / (evidence.tags[0] + OPINION_DOUBT)


class Era(Signal):
    """Like `tag-lift`, for the years around the film's."""

    name = "era"
    source = Source.ERA
    choosing = (1.0, 0.9, 0.9)
    collaborative = False

    def learn(self, training: Evidence, data: Dataset) -> None:
        years, self.columns = np.unique(data.catalogue.years, return_inverse=True)
        self.years = incidence(np.arange(len(self.columns)), self.columns, (len(self.columns), len(years)))
        self.average = average_row(self.years)
        gaps = np.abs(years[:, None].astype(float) - years)
        self.closeness = (np.exp(-np.minimum(gaps / ERA_YEARS, 20)) * (years > 0)).astype(np.float32)

    def values(self, evidence: Evidence) -> np.ndarray:
        by_year = evidence.observed_and_expected(self.years, self.average)
        observed, expected = (part @ self.closeness for part in by_year)
        return np.log((observed + ERA_DOUBT) / (expected + ERA_DOUBT)).take(self.columns, axis=1)
