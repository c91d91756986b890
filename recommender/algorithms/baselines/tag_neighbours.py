"""What the baselines share that find neighbours through tags."""

from abc import abstractmethod

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Part, Source
from recommender.algorithms import implied_taggings
from recommender.algorithms.baselines.user_based import UserBased
from recommender.maths.sparse import as_float64, dense_product, unit_rows
from recommender.profiles import Profiles


class TagNeighbours(UserBased):
    """Score = the summed cosine of the neighbours who tagged or liked the item. Popularity breaks ties."""

    @abstractmethod
    def describe(self, profiles: Profiles) -> csr_array:
        """People × features: the vectors that are compared."""

    def learn(self) -> None:
        self.choices = implied_taggings.collected(self.data.profiles)
        self.unit_vectors = self._unit_vectors(self.data.profiles).T.tocsr()
        self.popularity = implied_taggings.popularity(self.data)

    def similarity(self, profiles: Profiles) -> np.ndarray:
        return dense_product(self._unit_vectors(profiles), self.unit_vectors)

    def personal_scores(self, profiles: Profiles) -> np.ndarray:
        return super().score(profiles)

    def personal_parts(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        scores = self.personal_scores(profile)[0, items].tolist()
        return [[Part(Source.SIMILAR_RATERS, score)] for score in scores]

    def score(self, profiles: Profiles) -> np.ndarray:
        return implied_taggings.with_popularity(self.personal_scores(profiles), self.popularity)

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        parts = self.personal_parts(profile, items)
        return implied_taggings.with_popularity_parts(
            parts, self.personal_scores(profile), self.popularity[items]
        )

    def _unit_vectors(self, profiles: Profiles) -> csr_array:
        return unit_rows(as_float64(self.describe(profiles)))
