"""After Tso-Sutter: a blend of user kNN with tags as extra items and item kNN with tags as extra users."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from recommender.algorithm import Part, Source
from recommender.algorithms.baselines.item_based import item_parts, nearest_items
from recommender.algorithms.baselines.tag_neighbours import TagNeighbours
from recommender.algorithms.baselines.user_based import NeighboursConfig
from recommender.algorithms.implied_taggings import collected, tag_counts
from recommender.config import parameter
from recommender.maths.sparse import binary, reciprocal, row_sums, scale_rows
from recommender.profiles import Profiles

SCALE = 100  # scores are percentages, which keeps them well above the tie-break by popularity


@dataclass(frozen=True)
class TagFusionConfig(NeighboursConfig):
    item_neighbours: int = parameter(50, "Similar films that each of your films speaks for", low=1)
    user_share: float = parameter(0.7, "The share of the score that comes from similar people", high=1)


class TagFusion(TagNeighbours):
    """Each side's scores are scaled to add up to its share, so that neither drowns the other."""

    name = "tag-fusion"
    label = "Similar people and films"
    summary = "Blends what people with your films and tags chose with the films that resemble yours."
    config_type = TagFusionConfig
    grid = {"neighbours": (20, 80), "user_share": (0.4, 0.7, 0.9)}

    def learn(self) -> None:
        super().learn()
        items = hstack([self.choices.T, self.data.item_tags], format="csr")
        self.nearest = nearest_items(items, self.config.item_neighbours)

    def describe(self, profiles: Profiles) -> csr_array:
        return hstack([collected(profiles), binary(tag_counts(profiles, self.data.item_tags))], format="csr")

    def personal_scores(self, profiles: Profiles) -> np.ndarray:
        return self._from_people(profiles) + (self._item_weights(profiles) @ self.nearest).toarray()

    def personal_parts(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        own = self._item_weights(profile)
        films = item_parts(own.indices, own.data[:, None] * self.nearest[own.indices][:, items].toarray())
        people = self._from_people(profile)[0, items].tolist()
        return [
            [Part(Source.SIMILAR_RATERS, value), *parts] for value, parts in zip(people, films, strict=True)
        ]

    def _from_people(self, profiles: Profiles) -> np.ndarray:
        scores = super().personal_scores(profiles)
        return scores * reciprocal(scores.sum(axis=1, keepdims=True)) * self.config.user_share * SCALE

    def _item_weights(self, profiles: Profiles) -> csr_array:
        own = collected(profiles).astype(np.float64)
        return scale_rows(
            own, reciprocal(own @ row_sums(self.nearest)) * (1 - self.config.user_share) * SCALE
        )
