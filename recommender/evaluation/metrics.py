"""How good ranked lists are, at every length N from 1 to 10."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.dataset import Dataset
from recommender.maths.sparse import incidence, row_sums, unit_rows
from recommender.ranking import NO_ITEM

TOP = 10
RANKS = np.arange(1, TOP + 1)
USERS_AT_ONCE = 2000
SYMBOLS = {
    "precision": "P",
    "rank_score": "RK",
    "recall": "R",
    "ndcg": "NDCG",
    "coverage": "Coverage",
    "novelty": "Novelty",
    "tag_diversity": "Diversity",
    "dislike_share": "Disliked",
}


@dataclass(frozen=True)
class Measure:
    """One metric of one group's lists. NaN where it is undefined."""

    curve: np.ndarray  # the value at N = 1..TOP
    by_user: np.ndarray | None = None  # users × TOP, averaging to `curve`


def hits(lists: np.ndarray, wanted: csr_array) -> np.ndarray:
    """Users × TOP: whether each listed item is stored in that user's row of `wanted`."""
    rows = np.repeat(np.arange(len(lists)), TOP)
    return (wanted[rows, lists.ravel().clip(min=0)].reshape(lists.shape) != 0) & (lists != NO_ITEM)


def ndcg(found: np.ndarray, relevant: np.ndarray) -> Measure:
    """Σ hit / log2(rank + 1), over the same sum for a perfect list (Järvelin and Kekäläinen 2002)."""
    discounts = 1 / np.log2(RANKS + 1)
    ideal = np.cumsum(discounts * (relevant[:, None] >= RANKS), axis=1)
    return _mean_where_defined(np.cumsum(found * discounts, axis=1), ideal)


def measure(lists: np.ndarray, liked: csr_array, disliked: csr_array, train: Dataset) -> dict[str, Measure]:
    """Every metric of `lists` (users × TOP item positions), given those users' held-out rows.

    P@N = hits / N (thesis 5.1, except that a short list is still divided by N). RK@N = Σ 1 / rank over the
    hits (5.3). Novelty is the mean of -log2((the item's raters + 1) / (raters + 1)) in the training data.
    """
    found, unwanted, listed = hits(lists, liked), hits(lists, disliked), lists != NO_ITEM
    relevant, total = np.diff(liked.indptr), found.cumsum(axis=1)
    information = -np.log2((train.profiles.item_counts + 1) / (np.count_nonzero(train.profiles.counts) + 1))
    return {
        "precision": _mean(total / RANKS),
        "rank_score": _mean(np.cumsum(found / RANKS, axis=1)),
        "recall": _mean_where_defined(total, relevant[:, None]),
        "ndcg": ndcg(found, relevant),
        "coverage": Measure(
            np.array([len(np.unique(lists[:, :n][listed[:, :n]])) for n in RANKS]) / len(train.catalogue)
        ),
        "novelty": pooled(np.cumsum(information[lists] * listed, axis=1), listed.cumsum(axis=1)),
        "tag_diversity": _tag_diversity(lists, train.item_tags),
        "dislike_share": pooled(unwanted.cumsum(axis=1), total + unwanted.cumsum(axis=1)),
    }


def _tag_diversity(lists: np.ndarray, item_tags: csr_array) -> Measure:
    """1 - the mean cosine of two tagged items of one list. For unit vectors, Σ pairs = (|Σ v|² - n) / 2."""
    vectors = unit_rows(item_tags.astype(np.float64))
    tagged = (lists != NO_ITEM) & (np.diff(item_tags.indptr)[lists] > 0)
    squares = np.zeros(lists.shape)
    for start in range(0, len(lists), USERS_AT_ONCE):
        block = slice(start, start + USERS_AT_ONCE)
        for n in RANKS:
            rows, ranks = np.nonzero(tagged[block, :n])
            sums = incidence(rows, lists[block][rows, ranks], (len(lists[block]), vectors.shape[0])) @ vectors
            sums.data **= 2
            squares[block, n - 1] = row_sums(sums)
    counts = tagged.cumsum(axis=1)
    pairs = counts * (counts - 1) / 2
    return pooled(pairs - (squares - counts) / 2, pairs)


def _mean(by_user: np.ndarray) -> Measure:
    return Measure(by_user.mean(axis=0), by_user)


def _mean_where_defined(found: np.ndarray, possible: np.ndarray) -> Measure:
    defined = np.broadcast_to(possible > 0, found.shape)
    return pooled(np.divide(found, possible, out=np.zeros(found.shape), where=defined), defined)


def pooled(parts: np.ndarray, wholes: np.ndarray) -> Measure:
    """Σ parts / Σ wholes. Users' terms are linearised (the delta method), so they pair like any mean's."""
    size = wholes.mean(axis=0)
    size[size == 0] = np.nan
    share = parts.mean(axis=0) / size
    return Measure(share, share + (parts - share * wholes) / size)
