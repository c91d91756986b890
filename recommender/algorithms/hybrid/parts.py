"""The signals' terms as the parts of each score."""

from collections.abc import Iterable

import numpy as np

from recommender.algorithm import Part, Source
from recommender.algorithms.hybrid.signal import Terms
from recommender.maths.sparse import incidence

NAMED_FILMS = 12  # the rest of a long profile is given as one part


def gather_parts(terms: Iterable[Terms], count: int) -> list[list[Part]]:
    """For each of `count` items, one part for each rated film, each tag, and each other source."""
    by_source: dict[Source, list[Terms]] = {}
    for term in terms:
        by_source.setdefault(term.source, []).append(term)
    parts: list[list[Part]] = [[] for _ in range(count)]
    for source, alike in by_source.items():
        values = np.vstack([term.values for term in alike], dtype=np.float64)
        if alike[0].keys is None:
            rest = values.sum(axis=0)
        else:
            keys, rows = np.unique(np.concatenate([term.keys for term in alike]), return_inverse=True)
            sums = incidence(rows, np.arange(len(rows)), (len(keys), len(rows))) @ values
            named = sums != 0
            if source == Source.RATED_ITEM and len(keys) > NAMED_FILMS:
                named &= np.abs(sums) >= np.partition(np.abs(sums), -NAMED_FILMS, axis=0)[-NAMED_FILMS]
            rows, columns = np.nonzero(named)
            for key, column, value in zip(
                keys[rows].tolist(), columns.tolist(), sums[named].tolist(), strict=True
            ):
                about = {"item": key} if source == Source.RATED_ITEM else {"tag": key}
                parts[column].append(Part(source, value, **about))
            rest = (sums * ~named).sum(axis=0)
        for column in np.flatnonzero(rest).tolist():
            parts[column].append(
                Part(Source.OTHER_RATINGS if source == Source.RATED_ITEM else source, float(rest[column]))
            )
    return parts
