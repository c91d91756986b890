"""Neighbours and the tags that they supply, without listing any pattern.

A tag t outside a person's IT enriches them exactly when a neighbour has a frequent pair {s, t} with s in
that IT. So each training user's frequent pairs are kept as a square of bits over their own IT: k tags take
k × ⌈k / 64⌉ words, and word w of tag j stands at `pair_starts[user] + w × k + j`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.algorithms.enriched.weights import InitialClass
from recommender.maths.neighbours import ranked_neighbours
from recommender.maths.sparse import cell_rows, dense_product, row_columns, unit_rows, with_values
from recommender.maths.support import least_count
from recommender.privacy import CROWD
from recommender.profiles import Profiles
from recommender.ranking import NO_ITEM, Ranking

WORD_BITS = 64


class Community(TypedDict):
    """One class of all the training users."""

    unit_vectors: csr_array  # tags × users: class means over IT, each user's scaled to length 1
    mass: csr_array  # users × tags, over IT
    pairs: np.ndarray
    pair_starts: np.ndarray


@dataclass(frozen=True)
class Enrichment:
    """One class of a batch of people. `mass` is people × tags and stores just the cells of ET."""

    neighbours: Ranking
    mass: csr_array
    suppliers: np.ndarray  # the training row behind each value in `mass.data`


def gather_community(batches: Iterable[InitialClass], item_tags: csr_array, min_support: float) -> Community:
    """From one class of the training users, given in order."""
    unit_vectors, masses = [], []
    squares: list[np.ndarray] = []
    for batch in batches:
        unit_vectors.append(unit_rows(batch.means))
        masses.append(batch.mass)
        squares.extend(_frequent_pairs(batch, item_tags, min_support))
    return Community(
        unit_vectors=vstack(unit_vectors, format="csr").T.tocsr(),
        mass=vstack(masses, format="csr"),
        pairs=np.concatenate([np.zeros(0, np.uint64), *squares]),
        pair_starts=np.cumsum([0, *map(len, squares)]),
    )


def _frequent_pairs(batch: InitialClass, item_tags: csr_array, min_support: float) -> Iterator[np.ndarray]:
    """Each person's square of bits."""
    carried = item_tags[batch.films.indices]
    film_of_cell, cell_starts = cell_rows(carried), carried.indptr[batch.films.indptr]
    column = np.full(item_tags.shape[1], -1)  # tags outside IT land in a spare last column
    for person, least in enumerate(least_count(np.diff(batch.films.indptr), min_support).tolist()):
        tags = row_columns(batch.mass, person)
        first, end = batch.films.indptr[person : person + 2]
        cells = slice(cell_starts[person], cell_starts[person + 1])
        column[tags] = np.arange(len(tags))
        table = np.zeros((end - first, len(tags) + 1), np.float32)
        table[film_of_cell[cells] - first, column.take(carried.indices[cells])] = 1
        column[tags] = -1
        frequent = np.zeros((len(tags), -(-len(tags) // WORD_BITS) * WORD_BITS), bool)
        frequent[:, : len(tags)] = (table.T @ table)[:-1, :-1] >= least
        yield np.packbits(frequent, axis=1, bitorder="little").view("<u8").T.ravel()


def class_neighbours(own: InitialClass, profiles: Profiles, community: Community, count: int) -> Ranking:
    """By cosine of class means over IT (3.9, 3.10)."""
    return ranked_neighbours(dense_product(unit_rows(own.means), community["unit_vectors"]), profiles, count)


def enrich(own: InitialClass, neighbours: Ranking, community: Community, private: np.ndarray) -> Enrichment:
    """ET, with its suppliers' masses. `private` users supply a tag only as a crowd, at their mean mass."""
    found = neighbours.items != NO_ITEM
    people, users = np.nonzero(found)[0], neighbours.items[found]

    # A link joins a person to a neighbour. `offers` is links × tags, a person's closest neighbour first.
    offers = community["mass"][users]
    links = cell_rows(offers)
    cells = np.repeat(people * own.mass.shape[1], np.diff(offers.indptr)) + offers.indices
    in_own = with_values(own.mass, np.ones(own.mass.nnz, bool)).toarray().ravel()
    passed = _paired_with_shared(offers, links, in_own[cells], community, users)
    if len(private):
        hidden = passed[np.isin(users, private)[links[passed]]]
        _, crowds, sizes = np.unique(cells[hidden], return_inverse=True, return_counts=True)
        offers.data[hidden] = (np.bincount(crowds, offers.data[hidden]) / sizes)[crowds]
        passed = np.setdiff1d(passed, hidden[sizes[crowds] < CROWD], assume_unique=True)

    first = np.full(len(in_own), offers.nnz)
    np.minimum.at(first, cells[passed], passed)
    taken = first[first < offers.nnz]
    starts = np.searchsorted(people[links[taken]], np.arange(len(found) + 1)).astype(np.int32)
    mass = csr_array((offers.data[taken], offers.indices[taken], starts), shape=own.mass.shape)
    return Enrichment(neighbours, mass, users[links[taken]])


def _paired_with_shared(
    offers: csr_array, links: np.ndarray, shared: np.ndarray, community: Community, users: np.ndarray
) -> np.ndarray:
    """Which of the stored offers are not `shared` but form a frequent pair with one that is."""
    sizes = np.diff(offers.indptr)
    held = np.flatnonzero(shared)
    holders = links[held]
    words, bits = np.divmod(held - offers.indptr[holders], WORD_BITS)
    masks = np.zeros((-(-sizes.max(initial=0) // WORD_BITS), len(sizes)), np.uint64)
    np.add.at(masks.ravel(), words * len(sizes) + holders, np.uint64(1) << bits.astype(np.uint64))

    undecided, passed = np.flatnonzero(~shared), [np.zeros(0, np.intp)]
    origins = community["pair_starts"][users] - offers.indptr[:-1]
    for word, mask in enumerate(masks):
        link = links[undecided].astype(np.intp)
        paired = (community["pairs"][(origins + word * sizes)[link] + undecided] & mask[link]) != 0
        passed.append(undecided[paired])
        undecided = undecided[~paired & (sizes > (word + 1) * WORD_BITS)[link]]
    return np.concatenate(passed)
