"""From scores to ranked lists."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recommender.algorithm import Algorithm
from recommender.maths.sparse import cell_rows
from recommender.profiles import Profiles

TIE_DECIMALS = 9
BLOCK_CELLS = 4_000_000
NO_ITEM = -1


@dataclass(frozen=True)
class Ranking:
    """People × N, best first. A short list is padded with NO_ITEM and -inf."""

    items: np.ndarray
    scores: np.ndarray


def best(scores: np.ndarray, count: int, floor: float = -np.inf) -> Ranking:
    """Each row's `count` highest finite scores from `floor` up. Ties at 9 decimals go to the lower column."""
    height, width = scores.shape
    count = min(count, width)
    ranking = Ranking(np.full((height, count), NO_ITEM, np.int32), np.full((height, count), -np.inf))
    if not count:
        return ranking
    cutoffs = np.partition(scores, width - count, axis=1)[:, width - count, None]
    cutoffs = np.maximum(cutoffs - 10.0**-TIE_DECIMALS, max(floor, float(np.finfo(scores.dtype).min)))
    rows, columns = np.divmod(np.flatnonzero(scores >= cutoffs), width)
    values = scores[rows, columns].astype(np.float64)
    order = np.lexsort((-values.round(TIE_DECIMALS), rows))
    ranks = np.arange(len(rows)) - np.searchsorted(rows, np.arange(height))[rows]
    listed = ranks < count
    ranking.items[rows[listed], ranks[listed]] = columns[order[listed]]
    ranking.scores[rows[listed], ranks[listed]] = values[order[listed]]
    return ranking


def blocks(model: Algorithm, profiles: Profiles, most: int = BLOCK_CELLS) -> Iterator[Profiles]:
    """The people in order, at `most` so many at a time, in batches small enough to score densely."""
    catalogue = model.data.catalogue
    width = max(len(catalogue), len(catalogue.tags), len(model.data.profiles), 1)
    size = max(1, min(most, BLOCK_CELLS // width))
    if len(profiles) <= size:
        yield profiles
        return
    for start in range(0, len(profiles), size):
        yield profiles.take(np.arange(start, min(start + size, len(profiles))))


def candidate_scores(model: Algorithm, profiles: Profiles, allowed: np.ndarray | None = None) -> np.ndarray:
    """Scores, with -inf for what each person already knows and for items outside the `allowed` mask."""
    return rule_out(model.score(profiles), profiles, allowed)


def rule_out(scores: np.ndarray, profiles: Profiles, allowed: np.ndarray | None) -> np.ndarray:
    """`candidate_scores`, in place, for scores that are already worked out."""
    scores[cell_rows(profiles.known), profiles.known.indices] = -np.inf
    if allowed is not None:
        scores[:, ~allowed] = -np.inf
    return scores


def recommend(model: Algorithm, profiles: Profiles, count: int, allowed: np.ndarray | None = None) -> Ranking:
    """Everyone's top `count`, in bounded memory."""
    ranked = [best(candidate_scores(model, block, allowed), count) for block in blocks(model, profiles)]
    return Ranking(np.vstack([part.items for part in ranked]), np.vstack([part.scores for part in ranked]))
