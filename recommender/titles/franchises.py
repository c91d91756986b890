"""Which films belong to one franchise, and lists that no franchise floods.

Titles propose pairs of films and their tags confirm them: a title alone would join "Alien" to "Alien Nation".
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse.csgraph import connected_components

from recommender.dataset import Dataset
from recommender.maths.sparse import binary, incidence, row_sums
from recommender.titles.normalising import BEFORE_SUBTITLE, display_titles, sort_key
from recommender.titles.numerals import ROMANS

ALONE = -1
MOST_TOGETHER, WINDOW = 2, 10

# The least cosine of two films' idf-weighted tags, by how much their titles say. One shared word says so
# little that genres cannot confirm it: that takes FEWEST_KEYWORDS other tags in common too.
NUMBERED, SAME_NAME, LONG_PREFIX, ONE_WORD, FIRST_WORD = 0.0, 0.05, 0.12, 0.15, 0.3
FEWEST_KEYWORDS = 3
MOST_COMPARED = 12  # films of one name, so that a thousand "Episode"s cost no more than any other films

_AND_THE = re.compile(r"^(\w+ \w+) and the .+")  # after a full name: not "The Princess and the Frog"
_NUMBER = rf"(?:[2-9]|1\d|{'|'.join(ROMANS)})"
_INSTALMENT = re.compile(
    rf"(?: (?:the )?(?:part|vol|volume|episode|chapter) \w+| {_NUMBER})(?: .*)?$|(?<=[a-z])[23]$"
)

Pair = tuple[int, int, float]


def find_franchises(data: Dataset) -> np.ndarray:
    """For each film, a number that the films of its franchise share, or ALONE."""
    size = len(data.catalogue)
    first, second, needed = _proposed(tuple(data.catalogue.titles))
    if not len(first):
        return np.full(size, ALONE, np.int32)
    vectors = data.tag_vectors
    shared = vectors[first].multiply(vectors[second]).tocsr()
    keywords = binary(shared) @ (data.catalogue.genres.sum(axis=0) == 0).astype(np.float32)
    linked = (row_sums(shared) >= needed) & ((needed < ONE_WORD) | (keywords >= FEWEST_KEYWORDS))
    _, groups = connected_components(incidence(first[linked], second[linked], (size, size)), directed=False)
    return np.where(np.bincount(groups)[groups] > 1, groups, ALONE).astype(np.int32)


@lru_cache(maxsize=1)  # ratings and tags change far more often than titles do
def _proposed(titles: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of films whose titles are related, and how alike their tags must be."""
    names = [_series_name(title) for title in titles]
    named: dict[str, list[int]] = defaultdict(list)
    begun: dict[str, list[int]] = defaultdict(list)
    pairs: list[Pair] = []
    for film, (name, _, _) in enumerate(names):
        if name:
            for other in named[name][-MOST_COMPARED:]:
                pairs.append((film, other, _needed(name, names[other][1:], names[film][1:])))
            named[name].append(film)
    for film, (name, _, _) in enumerate(names):
        words = name.split()
        stems = [" ".join(words[:length]) for length in range(1, len(words))]
        for stem in (*stems, name[:-1]) if name.endswith("s") else stems:
            needed = LONG_PREFIX if " " in stem else ONE_WORD
            pairs += [(film, other, needed) for other in named.get(stem, [])[:MOST_COMPARED]]
        if len(words) > 1 and len(words[0]) > 3:  # "Bourne Identity" and "Bourne Supremacy"; not "La"
            pairs += [(film, other, FIRST_WORD) for other in begun[words[0]][-MOST_COMPARED:]]
            begun[words[0]].append(film)
    table = np.array(pairs).reshape(-1, 3)
    return table[:, 0].astype(np.int32), table[:, 1].astype(np.int32), table[:, 2]


def _series_name(title: str) -> tuple[str, bool, bool]:
    """The title without article, instalment or subtitle; whether it had an instalment; and a subtitle."""
    head, *subtitle = re.split(BEFORE_SUBTITLE, display_titles(title)[0], maxsplit=1)
    name, adventures = _AND_THE.subn(r"\1", sort_key(head))
    name, numbered = _INSTALMENT.subn("", name)
    return name, bool(numbered), bool(subtitle or adventures)


def _needed(name: str, *marks: tuple[bool, bool]) -> float:
    if all(numbered for numbered, _ in marks) and " " in name:
        return NUMBERED
    if any(numbered for numbered, _ in marks) or all(subtitled for _, subtitled in marks):
        return SAME_NAME
    return LONG_PREFIX if " " in name or any(subtitled for _, subtitled in marks) else ONE_WORD


def spaced(franchises: Sequence[int], count: int) -> tuple[list[int], bool]:
    """The first `count` places, as indices into a list that is best first, and whether they keep the rule.

    A film waits while its franchise has MOST_TOGETHER of the previous WINDOW - 1 places. Those still waiting
    when the list runs out follow in their own order, since a full list matters more than the rule.
    """
    order: list[int] = []
    placed: list[int] = []
    waiting: list[int] = []
    arrivals = iter(range(len(franchises)))

    def fits(index: int) -> bool:
        return franchises[index] == ALONE or placed[1 - WINDOW :].count(franchises[index]) < MOST_TOGETHER

    while len(order) < count:
        index = next(filter(fits, waiting), None) if waiting else None
        if index is not None:
            waiting.remove(index)
        else:
            for index in arrivals:
                if fits(index):
                    break
                waiting.append(index)
            else:
                return (order + waiting)[:count], False
        order.append(index)
        placed.append(franchises[index])
    return order, True
