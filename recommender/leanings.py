"""The tags whose films one person rates furthest from their own mean. For display: no score uses them."""

from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from scipy.sparse import csr_array

from recommender.maths.sparse import column_counts

SMALLEST_LEAN = 0.05  # stars; less would be shown as 0.0
SECOND_FILM_FROM, THIRD_FILM_FROM = 10, 30  # ratings; with fewer, one film is enough to show a tag
WELL_KNOWN = 10  # films in the catalogue


@dataclass(frozen=True)
class Leaning:
    tags: list[int]  # on exactly the same rated films, the most telling first
    rated: np.ndarray  # those films, as indices into the person's ratings
    lean: float
    clear: bool


def shrinkage(ratings: int) -> float:
    """Imagined films at the mean. More ratings bring more small tags, and so more flukes to hold down."""
    return 2 + sqrt(ratings) / 3


def leanings(
    item_tags: csr_array, items: np.ndarray, stars: np.ndarray, item_biases: np.ndarray, most: int
) -> tuple[list[Leaning], list[Leaning]]:
    """Up to `most` liked and `most` disliked, strongest first. `items` and `stars` hold N ratings.

    For a tag on n of them, with S = Σ (stars − the person's mean), lean = S / (n + shrinkage(N)).
    Were the stars dealt out at random, S would have variance σ² n (N - n) / (N - 1). A lean is clear when
    S is over max(2, √(2 ln m)) such deviations, about the largest that chance gives among m tags.

    `item_biases` has each rated film's, among all raters. Clear tags are chosen first, then by what is left
    of their lean without those, if that is less, so that "award winner" does not head everybody's chart.
    """
    total = len(stars)
    if total < 2:
        return [], []
    gaps = stars - stars.mean(dtype=np.float64)
    carried = item_tags[items].tocsc()
    counts, sums = np.diff(carried.indptr), carried.T @ gaps
    leans = (sums / (counts + shrinkage(total))).round(9)
    shared = (carried.T @ (item_biases - item_biases.mean()) / (counts + shrinkage(total))).round(9)
    eligible = counts >= 1 + (total >= SECOND_FILM_FROM) + (total >= THIRD_FILM_FROM)
    deviations = np.sqrt(gaps.var() * counts * (total - counts.astype(float)) / (total - 1))
    clear = np.abs(sums) > deviations * max(2, sqrt(2 * log(max(1, eligible.sum()))))
    # Of tags that tie, the rarest says most, unless it is so rare that it leads to no other film.
    known = column_counts(item_tags)
    tie_order = np.where(known >= WELL_KNOWN, known, item_tags.shape[0] + WELL_KNOWN - known)

    def strongest(sign: int) -> list[Leaning]:
        strength = sign * leans
        personal = strength - np.maximum(0, sign * shared)
        tags = np.flatnonzero(eligible & (strength >= SMALLEST_LEAN))
        groups: dict[bytes, Leaning] = {}
        for tag in tags[np.lexsort((tie_order[tags], -personal[tags], ~clear[tags]))].tolist():
            rated = carried.indices[carried.indptr[tag] : carried.indptr[tag + 1]]
            if rated.tobytes() in groups:
                groups[rated.tobytes()].tags.append(tag)
            elif len(groups) < most:
                groups[rated.tobytes()] = Leaning([tag], rated, float(leans[tag]), bool(clear[tag]))
        return sorted(groups.values(), key=lambda leaning: -sign * leaning.lean)

    return strongest(1), strongest(-1)
