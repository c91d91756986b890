"""Signals from a catalogue's estimates of its films, which stand in for raters until there are some."""

import numpy as np

from recommender.algorithm import Source
from recommender.algorithms.hybrid.inputs import Inputs, exposures
from recommender.algorithms.hybrid.signal import Signal
from recommender.dataset import Dataset
from recommender.maths.sparse import row_sums

# The shape of a gamma prior: a film's fame counts as so many choices, and an unknown one's as next to none.
KNOWN_SHAPE, UNKNOWN_SHAPE = 4.0, 0.3
PRIOR_FILMS = 2  # of usual fame, added to each person's


class Fame(Signal):
    """ln(fame × (shape + observed) / (shape + expected)), less that of a usual choice.

    Observed is the raters' enthusiasm for the film, and expected is its share of all theirs, by fame,
    as far as they could have rated it. A crowd counts for little here, since other signals speak for it.
    """

    name = "fame"
    source = Source.POPULARITY
    choosing = (0.2, 0.1, 0.1)
    alone = (0.7, 1.3, 1.5), (0, 0, 0)
    collaborative = False
    refit_in_folds = True

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        return bool(data.catalogue.fame.any())

    def learn(self, training: Inputs, data: Dataset) -> None:
        chances, observed = training.base["chances"], training.enthusiasm * (1 - training.base["crowd"])
        exposed = exposures(data)[1] / max(np.count_nonzero(data.profiles.counts), 1)
        shapes = np.where(data.catalogue.fame > 0, KNOWN_SHAPE, UNKNOWN_SHAPE)
        shares = chances * (shapes + observed) / (shapes + chances * observed.sum() * exposed)
        logs = np.log(shares, dtype=np.float32)
        self.row = logs[None] - np.float32(np.average(logs, weights=shares))

    def values(self, inputs: Inputs) -> np.ndarray:
        return self.row


class Mainstream(Signal):
    """The film's ln fame × the mean ln fame of your films, each less that of a usual choice."""

    name = "mainstream"
    source = Source.POPULARITY
    choosing = (0, 0, 0)
    alone = (0.4, 0.6, 0.3), (0, 0, 0)
    collaborative = False

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        return Fame.applies(data)

    def learn(self, training: Inputs, data: Dataset) -> None:
        chances = training.base["chances"]
        self.logs = np.log(chances) - np.log(chances) @ chances

    def values(self, inputs: Inputs) -> np.ndarray:
        own = inputs.normalised @ self.logs / (row_sums(inputs.normalised) + PRIOR_FILMS)
        return np.outer(own, self.logs).astype(np.float32)


class Acclaim(Signal):
    """The stars that people give the film, less those of the catalogue's usual choice; 0 when unknown."""

    name = "acclaim"
    source = Source.RECEPTION
    choosing = (0, 0, 0)
    alone = (0.1, 0.5, 0.7), (0.3, 0.5, 0.5)
    collaborative = False

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        return bool(data.catalogue.acclaim.any())

    def learn(self, training: Inputs, data: Dataset) -> None:
        stars = data.catalogue.acclaim
        usual = np.average(stars, weights=training.base["chances"] * (stars > 0))
        self.row = np.where(stars > 0, stars - usual, 0).astype(np.float32)[None]

    def values(self, inputs: Inputs) -> np.ndarray:
        return self.row
