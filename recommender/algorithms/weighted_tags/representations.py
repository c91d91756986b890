"""Tag, item and user representations, kept as products of sparse factors. Numbers are Liang's equations.

Multiplied out they fill in: Last.fm's 186,000 taggings would give item vectors with 9 million values.
"""

from functools import reduce
from operator import matmul

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithms.implied_taggings import tags_per_item, untagged
from recommender.maths.sparse import binary, column_counts, reciprocal, row_sums, scale_rows, tally
from recommender.profiles import Profiles, Taggings
from recommender.ranking import BLOCK_CELLS

DISLIKE_WEIGHT = 0.25  # of a like


def inverse_frequency(counts: np.ndarray) -> np.ndarray:
    """iif and iuf: 1 / ln(e + count)."""
    return 1 / np.log(np.e + counts)


def count_taggers(profiles: Profiles, catalogue_tags: csr_array) -> np.ndarray:
    """How many people tagged each item. The catalogue is one more tagger."""
    return column_counts(profiles.tagged) + (row_sums(catalogue_tags) > 0)


def tag_relevance(taggings: Taggings, other_votes: csr_array, taggers: np.ndarray) -> csr_array:
    """P(t|p) = taggers who put t on p / taggers of p (1), items × tags."""
    votes = tally(taggings.items, taggings.tags, other_votes.shape) + other_votes
    return scale_rows(votes, reciprocal(taggers))


def relevance_with(own: Taggings, relevance: csr_array, taggers: np.ndarray) -> csr_array:
    """P(t|p) as it is for one person: with their private taggings, where training did not see them.

    Their tags may lie beyond the last column, and the result is then that much wider.
    """
    width = max(relevance.shape[1], own.tags.max(initial=0) + 1)
    relevance = csr_array((relevance.data, relevance.indices, relevance.indptr), shape=(len(taggers), width))
    if not len(own) or (seen := own.public | (relevance[own.items, own.tags] > 0)).all():
        return relevance
    joins = np.isin(np.arange(len(taggers)), np.setdiff1d(own.items[~seen], own.items[seen]))
    return tag_relevance(own.where(~seen), scale_rows(relevance, taggers), taggers + joins)


def user_tag_pairs(taggings: Taggings, items: int) -> csr_array:
    """(User, tag) pairs in ascending order × items: 1 for each item that the user gave the tag."""
    pairs, rows = np.unique(taggings.users.astype(np.int64) << 32 | taggings.tags, return_inverse=True)
    return tally(rows, taggings.items, (len(pairs), items))


def item_weights(profiles: Profiles) -> csr_array:
    """People × items W, such that Σ P(t|u)·RT(u,t) = W · P(·|p) / |P_u| (2, 3, 6).

    |P_ut| cancels, so an item counts once for each tag that the person put on it. A liked film with no tag
    of theirs counts as its stars / their mean.
    """
    inverse_means = profiles.counts * reciprocal(row_sums(profiles.ratings))
    liked = untagged(profiles.ratings.multiply(profiles.positives), profiles).astype(np.float64)
    return tags_per_item(profiles) + scale_rows(liked, inverse_means)


def tag_preferences(profiles: Profiles, relevance: csr_array) -> np.ndarray:
    """wu (6) × |P_u|, people × tags. Disliked, untagged films wear their tags down, to 0 at the least."""
    weights = item_weights(profiles) - DISLIKE_WEIGHT * untagged(profiles.negatives, profiles)
    return (weights @ relevance).toarray().clip(min=0)


def weights_and_lengths(*factors: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """For vectors × tags given as a product: each tag's iif or iuf, and 1 / each vector's weighted length.

    A few tags are multiplied out at a time, which gives both in one pass.
    """
    by_tag, *rest = (factor.T.tocsr() for factor in reversed(factors))
    inverse_frequencies, squares = np.empty(by_tag.shape[0]), np.zeros(factors[0].shape[0])
    step = max(1, BLOCK_CELLS // max(1, *(factor.shape[0] for factor in factors)))
    for start in range(0, len(inverse_frequencies), step):
        block = reduce(matmul, rest, by_tag[start : start + step])
        inverse_frequencies[start : start + step] = weights = inverse_frequency(np.diff(block.indptr))
        block.data **= 2
        squares += weights**2 @ block
    return inverse_frequencies, reciprocal(np.sqrt(squares))


def overlap_factors(items: csr_array) -> csr_array:
    """People × items: 1 / √|P_u| on each of the person's items (16)."""
    return scale_rows(binary(items).astype(np.float64), reciprocal(np.sqrt(np.diff(items.indptr))))
