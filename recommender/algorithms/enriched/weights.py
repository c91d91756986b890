"""From ratings to tag weights and the initial model."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.maths.sparse import as_float64, cell_rows, keep_cells, unit_rows, with_values
from recommender.maths.support import least_count
from recommender.profiles import Profiles


@dataclass(frozen=True)
class TagWeights:
    """People × tags, stored for every tag on a film of that class (`overall`: of either class)."""

    positive: csr_array  # class means
    negative: csr_array
    overall: csr_array  # μ


@dataclass(frozen=True)
class InitialClass:
    """One class of a batch of people. `means` and `mass` are people × tags and store just the cells of IT."""

    films: csr_array  # people × items
    means: csr_array
    mass: csr_array  # μ × the class's films carrying the tag


def tag_weights(profiles: Profiles, item_tags: csr_array) -> TagWeights:
    """w = rating / ‖ratings‖; a class mean is the mean w of the class's films carrying the tag (3.4-3.8)."""
    positive, negative = (_means(totals) for totals in _class_totals(profiles, item_tags))
    either = positive + negative
    overall = _overall(positive.toarray(), negative.toarray(), either)
    return TagWeights(positive, negative, with_values(either, overall))


def initial_classes(profiles: Profiles, item_tags: csr_array, min_support: float) -> list[InitialClass]:
    """The positive class, then the negative.

    Every subset of a pattern is a pattern, so IT is simply the tags that are frequent on their own.
    """
    class_totals = _class_totals(profiles, item_tags)
    positive, negative = (_means(totals).toarray() for totals in class_totals)
    classes = []
    for films, totals in zip((profiles.positives, profiles.negatives), class_totals, strict=True):
        least = least_count(np.diff(films.indptr), min_support)
        frequent = keep_cells(totals, totals.data.real >= np.repeat(least, np.diff(totals.indptr)))
        frequent.sort_indices()
        mass = _overall(positive, negative, frequent) * frequent.data.real
        classes.append(InitialClass(films, _means(frequent), with_values(frequent, mass)))
    return classes


def _class_totals(profiles: Profiles, item_tags: csr_array) -> list[csr_array]:
    """For each class, people × tags: the films carrying the tag (real part) and their summed w (imaginary).

    Complex cells give both from one sparse product.
    """
    ratings = profiles.ratings
    weights = unit_rows(as_float64(ratings)).data
    rated, columns = np.unique(ratings.indices, return_inverse=True)
    cells = csr_array(
        (1 + 1j * weights, columns.astype(np.int32), ratings.indptr), shape=(len(profiles), len(rated))
    )
    tags = item_tags[rated]
    return [keep_cells(cells, member) @ tags for member in (profiles.is_positive, ~profiles.is_positive)]


def _means(totals: csr_array) -> csr_array:
    return with_values(totals, totals.data.imag / totals.data.real)


def _overall(positive: np.ndarray, negative: np.ndarray, wanted: csr_array) -> np.ndarray:
    """μ, the mean of the class means that exist, at each cell that `wanted` stores."""
    cells = cell_rows(wanted), wanted.indices
    liked, disliked = positive[cells], negative[cells]
    return (liked + disliked) / np.where((liked > 0) & (disliked > 0), 2, 1)
