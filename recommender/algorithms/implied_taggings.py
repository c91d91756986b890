"""What the models made for tagging data do where people rate much and tag little."""

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Part, Source
from recommender.dataset import Dataset
from recommender.maths.sparse import binary, column_counts, reciprocal, tally
from recommender.profiles import Profiles

POPULARITY_WEIGHT = 0.001  # enough to order the films that nothing else tells apart


def untagged(films: csr_array, profiles: Profiles) -> csr_array:
    """The cells of a people × items matrix where the person put no tag."""
    return films - films.multiply(profiles.tagged) if len(profiles.taggings) else films


def collected(profiles: Profiles) -> csr_array:
    """People × items: 1 for what the person tagged or liked."""
    return binary(profiles.tagged + profiles.positives)


def is_pure_tagging(data: Dataset) -> bool:
    """Whether taggings are all that the data says about people, as the papers assume."""
    return data.implicit and not untagged(data.profiles.ratings, data.profiles).nnz


def tags_per_item(profiles: Profiles) -> csr_array:
    """People × items: how many tags the person put on the item."""
    return tally(profiles.taggings.users, profiles.taggings.items, profiles.ratings.shape)


def tag_counts(profiles: Profiles, item_tags: csr_array) -> csr_array:
    """People × tags: the items given each tag. A liked, untagged film counts as given its own tags."""
    own = tally(profiles.taggings.users, profiles.taggings.tags, (len(profiles), item_tags.shape[1]))
    return own + untagged(profiles.positives, profiles) @ item_tags


def popularity(data: Dataset) -> np.ndarray:
    """How many people tagged or liked each item, as a share of the highest such count."""
    counts = column_counts(collected(data.profiles))
    return counts * reciprocal(counts.max(initial=0, keepdims=True))


def popularity_weights(personal: np.ndarray) -> np.ndarray:
    """For people × items scores: popularity breaks ties, and is the whole score of someone with no other."""
    return np.where(personal.any(axis=1), POPULARITY_WEIGHT, 1.0)


def with_popularity(personal: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """People × items scores with each item's `popularity` share added."""
    return personal + np.outer(popularity_weights(personal), shares)


def with_popularity_parts(
    parts: list[list[Part]], personal: np.ndarray, shares: np.ndarray
) -> list[list[Part]]:
    """One person's parts with what `with_popularity` adds. `shares` holds only the explained items'."""
    added = (popularity_weights(personal) * shares).tolist()
    return [[*own, Part(Source.POPULARITY, value)] for own, value in zip(parts, added, strict=True)]


def most_used(item_tags: csr_array, count: int) -> np.ndarray:
    """Up to `count` tags, those on the most items first."""
    uses = column_counts(item_tags)
    return np.argsort(-uses, kind="stable")[: min(count, np.count_nonzero(uses))]
