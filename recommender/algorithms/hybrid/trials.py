"""Validation: training users with some ratings hidden, and what the signals then say about each film."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.maths.sparse import cell_rows, keep_cells, ranks_in_rows, with_values
from recommender.profiles import Profiles

FEWEST_RATINGS, MOST_HIDDEN = 3, 20
NEWCOMER_RATINGS = (2, 9)
NEWCOMERS_FOR_A_TURN = 500  # about as many trials as one of KINDS gets
# Mostly a random fifth, which is the steadiest guide; and newcomers, and what people rated last.
KINDS = ("random", "newcomer", "random", "latest", "random", "newcomer")


@dataclass(frozen=True)
class Trials:
    profiles: Profiles  # what is left of each person
    outcomes: csr_array  # their hidden ratings: 1 if liked, -1 if not


def choose_people(profiles: Profiles, most: int, random: np.random.Generator) -> np.ndarray:
    """Rows in random order, preferring those with enough ratings to teach something."""
    rows = np.flatnonzero(profiles.counts >= FEWEST_RATINGS)
    priority = random.exponential(size=len(rows)) / np.minimum(profiles.counts[rows], 8)
    return random.permutation(rows[np.argsort(priority)[:most]])


def kinds_for(profiles: Profiles) -> np.ndarray:
    """KINDS, less the newcomers that real ones can replace: a long history cut short is unlike theirs."""
    newcomers = np.count_nonzero(
        (profiles.counts >= FEWEST_RATINGS) & (profiles.counts <= NEWCOMER_RATINGS[1])
    )
    kinds = np.array(KINDS)
    kinds[np.flatnonzero(kinds == "newcomer")[: newcomers // NEWCOMERS_FOR_A_TURN]] = "random"
    return kinds


def hide(people: Profiles, kinds: np.ndarray, random: np.random.Generator) -> Trials:
    """One trial of the given kind for each person."""
    ratings, counts, rows = people.ratings, people.counts, cell_rows(people.ratings)
    hidden_counts = np.where(
        kinds == "newcomer",
        np.maximum(counts - random.integers(*NEWCOMER_RATINGS, len(counts)), 1),
        np.clip(np.rint(counts / 5), 1, MOST_HIDDEN),
    )
    order = random.random(ratings.nnz) - people.times * (kinds == "latest")[rows]
    hidden = ranks_in_rows(ratings, order) < hidden_counts[rows]
    signs = with_values(ratings, np.where(people.is_positive, np.float32(1), np.float32(-1)))
    return Trials(people.keep(~hidden, np.zeros(len(people.taggings), bool)), keep_cells(signs, hidden))
