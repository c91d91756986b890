"""Algorithms that add up what a person's nearest neighbours chose."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Algorithm, Part, Source
from recommender.config import Config, parameter
from recommender.maths.neighbours import neighbour_sums, rating_cosine, unit_ratings
from recommender.profiles import Profiles


@dataclass(frozen=True)
class NeighboursConfig(Config):
    neighbours: int = parameter(80, "Similar people whose choices count", low=1)


class UserBased(Algorithm):
    """Score = Σ similarity × the neighbour's value in `choices` (training users × items)."""

    config_type: ClassVar[type[Config]] = NeighboursConfig
    choices: csr_array

    @abstractmethod
    def similarity(self, profiles: Profiles) -> np.ndarray:
        """A new people × training-users array."""

    def score(self, profiles: Profiles) -> np.ndarray:
        return neighbour_sums(self.similarity(profiles), profiles, self.config.neighbours, self.choices)

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        return [[Part(Source.SIMILAR_RATERS, score)] for score in self.score(profile)[0, items].tolist()]


class UserKnn(UserBased):
    """The thesis's UCF80: neighbours by rating cosine, and their similarity-weighted ratings."""

    name = "user-knn"
    label = "Similar raters"
    summary = "What the people whose ratings are most like yours rated highly."
    grid = {"neighbours": (10, 20, 40, 80, 160, 320)}

    def learn(self) -> None:
        self.choices = self.data.profiles.ratings
        self.unit_vectors = unit_ratings(self.data.profiles)

    def similarity(self, profiles: Profiles) -> np.ndarray:
        return rating_cosine(profiles, self.unit_vectors)
