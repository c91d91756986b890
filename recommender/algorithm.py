"""The one interface that every algorithm has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, Self

import numpy as np

from recommender.config import Config
from recommender.dataset import Dataset
from recommender.maths import biases
from recommender.profiles import Profiles


class Source(StrEnum):
    """Where a part of a score comes from."""

    OWN_TAG = "tag"  # a tag on films that the person rated or tagged
    LEARNED_TAG = "learned_tag"  # a tag that similar raters added to the person's model
    RATED_ITEM = "rated_item"  # one film that the person rated
    OTHER_RATINGS = "other_ratings"  # the rest of the films that they rated, together
    SIMILAR_RATERS = "similar_raters"  # always summed, so that nobody's rating shows
    POPULARITY = "popularity"
    RECEPTION = "reception"  # how highly people rate the film
    ERA = "era"  # the film's year, against the years of the person's films
    TIMELINESS = "timeliness"  # the film, against the time when the list is made
    STEERING = "steering"  # what the person asked for
    VARIETY = "variety"  # a discount for repeating a franchise
    BASELINE = "baseline"  # the same for every film


@dataclass(frozen=True)
class Part:
    """One term of a score."""

    source: Source
    value: float
    tag: int | None = None  # positions in the catalogue
    item: int | None = None


class Algorithm(ABC):
    """Fit on a data set, score any profile, explain a score.

    `learn` keeps what it learns in attributes that are arrays, CSR arrays, JSON values or dicts of these.
    They are saved and memory-mapped back read-only, so scoring must not change them.
    """

    name: ClassVar[str]
    label: ClassVar[str]  # for people who rate films
    summary: ClassVar[str]
    config_type: ClassVar[type[Config]] = Config
    grid: ClassVar[Mapping[str, Sequence[Any]]] = {}  # values worth trying when tuning
    varied: ClassVar[bool] = False  # whether the site may keep one franchise from flooding its lists

    config: Any
    data: Dataset

    # What an algorithm that tunes itself found, as JSON. `fit` tunes only while this is None, so set it
    # beforehand to reuse an earlier finding, or to {} for the defaults.
    tuning: dict[str, Any] | None = None

    def __init__(self, **parameters: Any) -> None:
        self.config = self.config_type.parse(parameters)

    def fit(self, data: Dataset) -> Self:
        self.data = data
        self.learn()
        return self

    @abstractmethod
    def learn(self) -> None:
        """Learn from `self.data`, which may have no users, ratings or tags."""

    @abstractmethod
    def score(self, profiles: Profiles) -> np.ndarray:
        """A new people × items array. Higher is better; -inf marks an item that is no candidate."""

    @abstractmethod
    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        """For one person and each item, parts that add up to its score."""

    def similar(self, item: int) -> np.ndarray:
        """How like that item every item is. Higher is closer; the item's own value means nothing."""
        return self.score(self.data.profile({self.data.catalogue.ids[item]: 5}))[0]

    def predict_stars(self, profile: Profiles, items: np.ndarray) -> np.ndarray:
        """The ratings that one person would give. Unless an algorithm knows better, the bias baseline.

        They are NaN where the data has no stars.
        """
        if self.data.implicit:
            return np.full(len(items), np.nan)
        return biases.predict(self.data.biases, profile, items)

    def state(self) -> dict[str, Any]:
        """What `learn` learned. Attributes starting with an underscore are caches and are not saved."""
        return {
            name: value
            for name, value in vars(self).items()
            if name not in ("config", "data") and not name.startswith("_")
        }

    def restore(self, data: Dataset, state: Mapping[str, Any]) -> Self:
        vars(self).update(state, data=data)
        return self
