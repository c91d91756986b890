from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Algorithm, Part, Source
from recommender.config import Config, parameter
from recommender.maths.sparse import dense_product, idf, scale_columns, tf_idf, unit_rows
from recommender.profiles import Profiles


@dataclass(frozen=True)
class VectorConfig(Config):
    coverage: float = parameter(
        0.0, "The weight of ln(1 + a film's tags), since known films have more", high=100
    )


class Vector(Algorithm):
    """Score = the cosine of the film's tf-idf tag vector and the rating-weighted sum of the rated films'."""

    name = "vector"
    label = "Similar tags"
    summary = "Films whose tags are closest to those of the films you rated."
    config_type = VectorConfig
    grid = {"coverage": (0, 0.02, 0.05, 0.1, 0.3)}

    def learn(self) -> None:
        self.coverage = self.config.coverage * np.log1p(np.diff(self.data.item_tags.indptr))
        self.vectors = tf_idf(self.data.item_tags)
        self.transposed = self.vectors.T.tocsr()

    def score(self, profiles: Profiles) -> np.ndarray:
        return dense_product(self._taste(profiles), self.transposed) + self.coverage

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        terms = scale_columns(self.vectors[items], self._taste(profile).toarray()[0]).tolil()
        return [
            [Part(Source.OWN_TAG, value, tag=tag) for tag, value in zip(tags, values, strict=True)]
            + ([Part(Source.POPULARITY, coverage)] if coverage else [])
            for tags, values, coverage in zip(
                terms.rows, terms.data, self.coverage[items].tolist(), strict=True
            )
        ]

    def _taste(self, profiles: Profiles) -> csr_array:
        taste = profiles.ratings @ self.vectors
        if others := profiles.other_films:
            taste += others.ratings @ unit_rows(scale_columns(others.item_tags, idf(self.data.item_tags)))
        return unit_rows(taste)
