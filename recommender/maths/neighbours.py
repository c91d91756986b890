"""Each person's most similar training users."""

import numpy as np
from scipy.sparse import csr_array

from recommender.maths.sparse import (
    as_float64,
    binary,
    cell_rows,
    dense_product,
    keep_cells,
    ranks_in_rows,
    unit_rows,
    with_values,
)
from recommender.privacy import CROWD
from recommender.profiles import Profiles
from recommender.ranking import NO_ITEM, TIE_DECIMALS, Ranking, best


def ranked_neighbours(similarity: np.ndarray, profiles: Profiles, count: int) -> Ranking:
    """Up to `count` training rows a person, most similar first, from a people × training-users array.

    A neighbour's similarity is above zero. Both that and ties are judged at 9 decimals, and a tie goes to
    the lower row. Nobody is their own neighbour and the departed are nobody's: `similarity` is zeroed there.
    At least CROWD of a person's neighbours are private, or none is.
    """
    profiles.zero_non_neighbours(similarity)
    ranked = best(similarity, count, floor=0.5 * 10.0**-TIE_DECIMALS)
    private = np.isin(ranked.items, profiles.private).sum(axis=1)
    if len(exposing := np.flatnonzero((private > 0) & (private < CROWD))):
        similarity[np.ix_(exposing, profiles.private)] = 0
        return ranked_neighbours(similarity, profiles, count)
    return ranked


def neighbour_sums(similarity: np.ndarray, profiles: Profiles, count: int, choices: csr_array) -> np.ndarray:
    """People × items: Σ similarity × the value in `choices` (training users × items), over the neighbours."""
    ranked = ranked_neighbours(similarity, profiles, count)
    found = ranked.items != NO_ITEM
    used, columns = np.unique(ranked.items[found], return_inverse=True)
    cells = np.nonzero(found)[0].astype(np.int32), columns.astype(np.int32)
    weights = csr_array((ranked.scores[found].astype(similarity.dtype), cells), shape=(len(found), len(used)))
    choices, is_private = choices[used], np.isin(used, profiles.private)[weights.indices]
    if not is_private.any():
        return (weights @ choices).toarray()
    shared = (keep_cells(weights, ~is_private) @ choices).toarray()
    return shared + _crowd_sums(keep_cells(weights, is_private), choices)


def _crowd_sums(weights: csr_array, choices: csr_array) -> np.ndarray:
    """`weights @ choices` where a sum has at least CROWD terms and none is over half of it, and 0 elsewhere.

    The heaviest weights are first lowered to the CROWD-th, so that one close match does not void every sum.
    (Σ terms)² ≥ 4 Σ terms² then shows that no term is over half, from one more product.
    """
    rows, last = cell_rows(weights), ranks_in_rows(weights, -weights.data) == CROWD - 1
    caps = np.zeros(weights.shape[0], weights.dtype)
    caps[rows[last]] = weights.data[last]
    weights = with_values(weights, np.minimum(weights.data, caps[rows]))
    sums = (weights @ choices).toarray()
    squares = (as_float64(weights).power(2) @ choices.power(2)).toarray()
    terms = (binary(weights) @ binary(choices)).toarray()
    return sums * ((terms >= CROWD) & (np.square(sums, dtype=np.float64) >= 4 * squares))


def unit_ratings(training: Profiles) -> csr_array:
    """Items × training users: each user's ratings scaled to length 1."""
    return unit_rows(as_float64(training.ratings)).T.tocsr()


def rating_cosine(profiles: Profiles, unit_vectors: csr_array) -> np.ndarray:
    """People × training users."""
    return dense_product(unit_rows(as_float64(profiles.ratings)), unit_vectors)
