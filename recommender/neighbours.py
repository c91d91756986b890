"""Each person's most similar training users."""

import numpy as np
from scipy.sparse import csr_array

from recommender.profiles import Profiles
from recommender.ranking import NO_ITEM, TIE_DECIMALS, Ranking, best
from recommender.sparse import as_float64, dense_product, unit_rows


def ranked_neighbours(similarity: np.ndarray, profiles: Profiles, count: int) -> Ranking:
    """Up to `count` training rows a person, most similar first, from a people × training-users array.

    A neighbour's similarity is above zero. Both that and ties are judged at 9 decimals, and a tie goes to
    the lower row. Nobody is their own neighbour and the departed are nobody's: `similarity` is zeroed there.
    """
    profiles.silence_non_neighbours(similarity)
    return best(similarity, count, floor=0.5 * 10.0**-TIE_DECIMALS)


def neighbourhood(similarity: np.ndarray, profiles: Profiles, count: int) -> csr_array:
    """`ranked_neighbours` as a people × training-users matrix of similarities."""
    ranked = ranked_neighbours(similarity, profiles, count)
    found = ranked.items != NO_ITEM
    people = np.nonzero(found)[0].astype(np.int32)
    return csr_array((ranked.scores[found], (people, ranked.items[found])), shape=similarity.shape)


def rater_directions(training: Profiles) -> csr_array:
    """Items × training users: each user's ratings scaled to length 1."""
    return unit_rows(as_float64(training.ratings)).T.tocsr()


def rating_cosine(profiles: Profiles, directions: csr_array) -> np.ndarray:
    """People × training users."""
    return dense_product(unit_rows(as_float64(profiles.ratings)), directions)
