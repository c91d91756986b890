"""One person's collaborative model, as the site stores and shows it."""

from dataclasses import dataclass

import numpy as np

from recommender.algorithms.enriched.enrichment import Enrichment
from recommender.algorithms.enriched.weights import InitialClass
from recommender.maths.sparse import row_columns
from recommender.ranking import NO_ITEM


@dataclass(frozen=True)
class ClassModel:
    """Items and tags are ascending positions in the catalogue; people are training rows."""

    items: np.ndarray
    initial_tags: np.ndarray
    enriched_tags: np.ndarray
    suppliers: np.ndarray  # the neighbour who supplied each enriched tag
    neighbours: np.ndarray  # most similar first
    similarities: np.ndarray


@dataclass(frozen=True)
class UserModel:
    positive: ClassModel
    negative: ClassModel


def class_model(own: InitialClass, learned: Enrichment, person: int) -> ClassModel:
    """One row of a batch."""
    found = learned.neighbours.items[person] != NO_ITEM
    return ClassModel(
        items=row_columns(own.films, person),
        initial_tags=row_columns(own.mass, person),
        enriched_tags=row_columns(learned.mass, person),
        suppliers=learned.suppliers[learned.mass.indptr[person] : learned.mass.indptr[person + 1]],
        neighbours=learned.neighbours.items[person, found],
        similarities=learned.neighbours.scores[person, found],
    )
