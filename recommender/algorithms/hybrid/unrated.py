"""Films that nobody has rated: what other people's ratings would say of them is estimated from their tags."""

from typing import TypedDict

import numpy as np
from scipy.sparse import csr_array, hstack

from recommender.algorithms.hybrid.inputs import BaseModel, missed
from recommender.dataset import Dataset
from recommender.maths import dense

MOST_TAGS, PENALTY = 2000, 8.0
PRIOR_NEW_FILMS = 20  # so many unrated films are taken to be new, not passed over


class Unrated(TypedDict):
    items: np.ndarray
    rated: np.ndarray
    tags: np.ndarray  # those that the regression uses
    features: csr_array  # items × (those tags, then how well tagged the film is, then its fame)
    inverse: np.ndarray  # of the rated films' regularised Gram matrix
    offsets: np.ndarray  # for each of `items`


def learn_unrated(data: Dataset, base: BaseModel) -> Unrated | None:
    counts, vectors = data.profiles.item_counts, base["vectors"]
    items, rated = np.flatnonzero(counts == 0), np.flatnonzero(counts)
    if not len(items) or not len(rated):
        return None
    uses = np.bincount(vectors[rated].indices, minlength=vectors.shape[1])
    uses *= np.isin(np.arange(len(uses)), vectors[items].indices) | (uses > 2)
    tags = np.argsort(-uses, kind="stable")[: min(MOST_TAGS, np.count_nonzero(uses))]
    general = np.stack([np.log1p(np.diff(vectors.indptr)), np.log(base["chances"])], axis=1)
    features = hstack([vectors[:, tags], csr_array(general - general[rated].mean(axis=0))], "csr", np.float32)
    inverse = dense.inverse_gram(features[rated], PENALTY)

    # After Good and Turing: the films with no rating are together about as likely as those with one.
    typical = np.exp(np.log(counts[rated]).mean())
    share = ((counts == 1).sum() / typical + PRIOR_NEW_FILMS) / (len(items) + PRIOR_NEW_FILMS)
    offsets = (min(0.0, np.log(share)) * base["crowd"] / missed(data)[items]).astype(np.float32)
    return Unrated(items=items, rated=rated, tags=tags, features=features, inverse=inverse, offsets=offsets)


def regress(unrated: Unrated, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression of people × items scores on the features: intercepts, and people × features."""
    known = scores[:, unrated["rated"]]
    levels = known.mean(axis=1, keepdims=True)
    weights = (known - levels) @ unrated["features"][unrated["rated"]] @ unrated["inverse"]
    return levels, weights
