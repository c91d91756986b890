"""What people have rated and tagged, in matrix positions."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from recommender.maths.sparse import binary, cell_rows, column_counts, incidence, keep_cells, row_sums

NOT_IN_TRAINING = -1


@dataclass(frozen=True)
class Taggings:
    """Distinct (user, item, tag) triples, as parallel arrays."""

    users: np.ndarray
    items: np.ndarray
    tags: np.ndarray
    public: np.ndarray  # whether the tag also joins the item's own tag set
    times: np.ndarray  # Unix seconds, 0 when unknown

    @classmethod
    def none(cls) -> "Taggings":
        nobody = np.zeros(0, np.int32)
        return cls(nobody, nobody, nobody, np.zeros(0, bool), np.zeros(0, np.int64))

    def where(self, keep: np.ndarray) -> "Taggings":
        return Taggings(*(column[keep] for column in vars(self).values()))

    def __len__(self) -> int:
        return len(self.users)


@dataclass(frozen=True)
class OtherFilms:
    """Films that some people know and the catalogue lacks, such as private ones. None is recommended."""

    ids: np.ndarray
    years: np.ndarray
    item_tags: csr_array  # these films × the catalogue's tags
    ratings: csr_array  # people × these films
    seen: csr_array


@dataclass(frozen=True)
class Profiles:
    """A batch of people, one row each. They may or may not have been seen in training."""

    ratings: csr_array  # people × items, float32 stars above 0, columns sorted
    times: np.ndarray  # Unix seconds of each value in `ratings.data`, 0 when unknown
    taggings: Taggings  # `users` holds rows of this batch
    training_rows: np.ndarray  # each person's row in the training data, or NOT_IN_TRAINING
    departed: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))  # training rows to ignore
    private: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))  # rows that do not share
    seen: csr_array | None = None  # people × items: 1 for a film that was watched and not rated
    other_films: OtherFilms | None = None

    def __len__(self) -> int:
        return self.ratings.shape[0]

    @cached_property
    def counts(self) -> np.ndarray:
        """How many ratings each person has."""
        return np.diff(self.ratings.indptr)

    @cached_property
    def item_counts(self) -> np.ndarray:
        """How many of these people rated each item. It is shared: do not change it in place."""
        return column_counts(self.ratings)

    @cached_property
    def is_positive(self) -> np.ndarray:
        """For each value in `ratings.data`, whether it is at least its rater's mean."""
        if self.other_films:
            return self.whole.is_positive[self.whole.ratings.indices < self.ratings.shape[1]]
        # Cross-multiplied, because a rounded mean can land just above a rating that equals it.
        rows = cell_rows(self.ratings)
        return self.ratings.data.astype(np.float64) * self.counts[rows] >= row_sums(self.ratings)[rows]

    @cached_property
    def positives(self) -> csr_array:
        """People × items: 1 for a rating at or above that person's mean."""
        return binary(keep_cells(self.ratings, self.is_positive))

    @cached_property
    def negatives(self) -> csr_array:
        return binary(keep_cells(self.ratings, ~self.is_positive))

    @cached_property
    def tagged(self) -> csr_array:
        """People × items: 1 where the person put any tag."""
        return incidence(self.taggings.users, self.taggings.items, self.ratings.shape)

    @cached_property
    def known(self) -> csr_array:
        """People × items: 1 for what the person rated, tagged or saw, which is never recommended to them."""
        known = self.ratings + self.tagged if len(self.taggings) else self.ratings
        return binary(known if self.seen is None else known + self.seen)

    @property
    def whole(self) -> "Profiles":
        """The same people, with a column for each of their other films after the catalogue's."""
        return self._whole if self.other_films else self

    @cached_property
    def _whole(self) -> "Profiles":
        assert self.other_films and self.seen is not None
        ratings = hstack([self.ratings, self.other_films.ratings], "csr")
        times = np.zeros(ratings.nnz, np.int64)
        times[ratings.indices < self.ratings.shape[1]] = self.times
        seen = hstack([self.seen, self.other_films.seen], "csr")
        return replace(self, ratings=ratings, times=times, seen=seen, other_films=None)

    def whole_tags(self, item_tags: csr_array) -> csr_array:
        """The catalogue's items × tags, with a row for each further column of `whole`."""
        return vstack([item_tags, self.other_films.item_tags], "csr") if self.other_films else item_tags

    @cached_property
    def cache(self) -> dict[Any, Any]:
        """Where a model may keep, under itself, what it has worked out about these people."""
        return {}

    def take(self, rows: np.ndarray) -> "Profiles":
        """The given distinct rows, in that order."""
        starts, counts = self.ratings.indptr[rows], self.counts[rows]
        ends = np.cumsum(counts)
        cells = np.repeat(starts - (ends - counts), counts) + np.arange(counts.sum())
        ratings = csr_array(
            (self.ratings.data[cells], self.ratings.indices[cells], np.append(0, ends).astype(np.int32)),
            shape=(len(rows), self.ratings.shape[1]),
        )
        new_row = np.full(len(self), -1, np.int32)
        new_row[rows] = np.arange(len(rows))
        taggings = replace(self.taggings, users=new_row[self.taggings.users])
        taggings = taggings.where(taggings.users >= 0)
        others = self.other_films
        return replace(
            self,
            ratings=ratings,
            times=self.times[cells],
            taggings=taggings,
            training_rows=self.training_rows[rows],
            seen=None if self.seen is None else self.seen[rows],
            other_films=others and replace(others, ratings=others.ratings[rows], seen=others.seen[rows]),
        )

    def keep(self, ratings: np.ndarray, taggings: np.ndarray) -> "Profiles":
        """The same people with only the marked ratings (a mask over `ratings.data`) and taggings."""
        return replace(
            self,
            ratings=keep_cells(self.ratings, ratings),
            times=self.times[ratings],
            taggings=self.taggings.where(taggings),
        )

    def zero_non_neighbours(self, similarity: np.ndarray) -> None:
        """In a people × training-users array, zero each person's old self and everyone departed."""
        rows = np.flatnonzero(self.training_rows != NOT_IN_TRAINING)
        similarity[rows, self.training_rows[rows]] = 0
        similarity[:, self.departed] = 0


def rating_matrix(
    users: np.ndarray, items: np.ndarray, stars: np.ndarray, times: np.ndarray, shape: tuple[int, int]
) -> tuple[csr_array, np.ndarray]:
    """Ratings given by position as a matrix and its times. Of repeats, the latest (then the last) wins."""
    cells = users.astype(np.int64) * shape[1] + items
    if not (cells[1:] > cells[:-1]).all():
        order = np.argsort(cells, kind="stable")
        if (np.diff(cells[order]) == 0).any():
            order = np.lexsort((times, cells))
            order = order[np.append(np.diff(cells[order]) != 0, True)]
        users, items, stars, times = users[order], items[order], stars[order], times[order]
    starts = np.searchsorted(users, np.arange(shape[0] + 1)).astype(np.int32)
    matrix = csr_array((stars.astype(np.float32), items.astype(np.int32), starts), shape=shape)
    return matrix, times.astype(np.int64)
