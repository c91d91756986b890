"""The tag patterns that people are shown. Scores never depend on these lists or on their bounds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, islice
from math import comb
from operator import and_

import numpy as np
from scipy.sparse import csr_array

from recommender.maths.sparse import cell_rows
from recommender.maths.support import least_count

MAX_GROUPS = 18  # of tags that sit on exactly the same films, given to FP-growth
MAX_ITEMSETS = 1_000  # that FP-growth could return if every set were frequent
MAX_PATTERNS = 300


@dataclass(frozen=True)
class Pattern:
    tags: tuple[int, ...]  # ascending positions
    count: int  # the class's films that carry them all


@dataclass(frozen=True)
class Patterns:
    patterns: list[Pattern]
    cut: bool  # whether some closed pattern is missing from the list
    films: int  # in the class


@dataclass(frozen=True)
class EnrichingPattern:
    pattern: Pattern  # with the neighbour's count
    neighbour: int  # index of the most similar neighbour who lists it
    new_tags: tuple[int, ...]  # those outside the person's IT; none if it only combines their own tags anew


def mine(item_tags: csr_array, items: np.ndarray, min_support: float) -> Patterns:
    """One class's closed patterns: by falling support, then longest first, then by tag.

    A pattern is closed when no further tag is on all of its films. FP-growth sees a bounded input, and each
    set that it finds is then closed over all the tags, so whatever is listed is closed and truly counted.
    """
    least = int(least_count(len(items), min_support))
    groups: dict[int, list[int]] = {}
    for tag, cover in _covers(item_tags, items, least).items():
        groups.setdefault(cover, []).append(tag)
    ranked = sorted(groups, key=lambda cover: -cover.bit_count())

    # Every group is listed as it stands. FP-growth needs only those that combine into something new.
    found = set(ranked)
    combining = (group for group in ranked if _leads_beyond(group, ranked, found, least))
    found.update(_frequent_covers(list(islice(combining, MAX_GROUPS)), len(items), least))
    listed = sorted(found, key=lambda cover: (-cover.bit_count(), cover))[:MAX_PATTERNS]
    patterns = [Pattern(_closure(cover, groups), cover.bit_count()) for cover in listed]
    patterns.sort(key=lambda pattern: (-pattern.count, -len(pattern.tags), pattern.tags))

    # Every closed pattern is reached by adding one group at a time, so one step shows whether any is missing.
    cut = len(found) > len(listed) or any(_leads_beyond(cover, ranked, found, least) for cover in listed)
    return Patterns(patterns, cut, len(items))


def enriching(
    item_tags: csr_array, items: np.ndarray, min_support: float, theirs: Sequence[Sequence[Pattern]]
) -> list[EnrichingPattern]:
    """The neighbours' patterns that strictly contain a pattern of the class `items` and are not one of them.

    `theirs` holds each neighbour's list, most similar neighbour first, and the result keeps that order.
    The person's side is judged from their films, so it is exact even where their own list is cut.
    """
    least = int(least_count(len(items), min_support))
    covers = _covers(item_tags, items, least)
    seen, passed = set(), []
    for neighbour, patterns in enumerate(theirs):
        for pattern in patterns:
            if pattern.tags in seen:
                continue
            seen.add(pattern.tags)
            shared = [covers[tag] for tag in pattern.tags if tag in covers]
            new_tags = tuple(tag for tag in pattern.tags if tag not in covers)
            if shared and (new_tags or reduce(and_, shared).bit_count() < least):
                passed.append(EnrichingPattern(pattern, neighbour, new_tags))
    return passed


def count_films(item_tags: csr_array, patterns: Sequence[Pattern]) -> list[int]:
    """How many of all the films carry every tag of each pattern."""
    tags = sorted({tag for pattern in patterns for tag in pattern.tags})
    found = _covers(item_tags[:, tags], np.arange(item_tags.shape[0]), 1)
    covers = {tag: found.get(column, 0) for column, tag in enumerate(tags)}
    return [reduce(and_, (covers[tag] for tag in pattern.tags)).bit_count() for pattern in patterns]


def _covers(item_tags: csr_array, items: np.ndarray, least: int) -> dict[int, int]:
    """Each frequent tag's cover: a number whose bit i says that `items[i]` carries the tag."""
    carried = item_tags[np.asarray(items, np.intp)]
    frequent = np.flatnonzero(np.bincount(carried.indices) >= least)
    kept = np.isin(carried.indices, frequent)
    table = np.zeros((len(frequent), len(items)), bool)
    table[np.searchsorted(frequent, carried.indices[kept]), cell_rows(carried)[kept]] = True
    rows = np.packbits(table, axis=1, bitorder="little")
    return {tag: int.from_bytes(row, "little") for tag, row in zip(frequent.tolist(), rows, strict=True)}


def _leads_beyond(cover: int, groups: list[int], found: set[int], least: int) -> bool:
    """Whether adding one of the groups gives a frequent cover that is not yet found."""
    return any((cover & group).bit_count() >= least and cover & group not in found for group in groups)


def _closure(cover: int, groups: dict[int, list[int]]) -> tuple[int, ...]:
    return tuple(sorted(tag for group, tags in groups.items() if group & cover == cover for tag in tags))


def _frequent_covers(groups: list[int], films: int, least: int) -> Iterable[int]:
    """The covers of the frequent sets of these groups, up to the length that MAX_ITEMSETS allows."""
    if not groups:
        return ()
    # Imported late: with pandas they take longer to load than any request takes to answer.
    from mlxtend.frequent_patterns import fpgrowth
    from pandas import DataFrame

    possible = accumulate(comb(len(groups), length) for length in range(1, len(groups) + 1))
    longest = sum(total <= MAX_ITEMSETS for total in possible)
    packed = np.array([list(group.to_bytes(films // 8 + 1, "little")) for group in groups], np.uint8)
    table = np.unpackbits(packed, axis=1, count=films, bitorder="little").T.astype(bool)
    # Half a film below the threshold, so that mlxtend's float comparisons cannot fall on the wrong side.
    itemsets = fpgrowth(DataFrame(table), min_support=(least - 0.5) / films, max_len=longest)["itemsets"]
    return (reduce(and_, (groups[column] for column in itemset)) for itemset in itemsets)
