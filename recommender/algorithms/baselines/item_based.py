"""Algorithms whose score is a sum over the items that a person rated."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.algorithm import Algorithm, Part, Source
from recommender.config import Config, parameter
from recommender.maths.sparse import as_float64, dense_product, unit_rows
from recommender.profiles import Profiles
from recommender.ranking import BLOCK_CELLS, NO_ITEM, TIE_DECIMALS, best


def nearest_items(vectors: csr_array, count: int) -> csr_array:
    """Items × items: each row holds the cosines of that item's `count` nearest others, above zero."""
    unit_vectors = unit_rows(as_float64(vectors))
    transposed, size = unit_vectors.T.tocsr(), unit_vectors.shape[0]
    strips = [csr_array((0, size))]
    for start in range(0, size, height := max(1, BLOCK_CELLS // max(size, 1))):
        cosines = dense_product(unit_vectors[start : start + height], transposed)
        np.fill_diagonal(cosines[:, start:], 0)
        top = best(cosines, count, floor=0.5 * 10.0**-TIE_DECIMALS)
        found = top.items != NO_ITEM
        cells = np.nonzero(found)[0].astype(np.int32), top.items[found]
        strips.append(csr_array((top.scores[found], cells), shape=cosines.shape))
    return vstack(strips, "csr")


def item_parts(rated: np.ndarray, terms: np.ndarray) -> list[list[Part]]:
    """Parts from a rated × explained array of terms."""
    return [
        [
            Part(Source.RATED_ITEM, value, item=item)
            for item, value in zip(rated.tolist(), column, strict=True)
            if value
        ]
        for column in terms.T.tolist()
    ]


@dataclass(frozen=True)
class ItemKnnConfig(Config):
    neighbours: int = parameter(50, "Similar films that each rated film speaks for", low=1)


class ItemKnn(Algorithm):
    """The thesis's ICF50: Σ rating × cosine, over the rated items that count it among their nearest."""

    name = "item-knn"
    label = "Rated alike"
    summary = "Films that people rate the way they rate the ones you rated."
    config_type = ItemKnnConfig
    grid = {"neighbours": (10, 20, 50, 100, 200)}

    def learn(self) -> None:
        self.nearest = nearest_items(self.data.profiles.ratings.T.tocsr(), self.config.neighbours)

    def score(self, profiles: Profiles) -> np.ndarray:
        return (profiles.ratings @ self.nearest).toarray()

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        rated = profile.ratings
        cosines = self.nearest[rated.indices][:, items].toarray()
        return item_parts(rated.indices, rated.data[:, None] * cosines)
