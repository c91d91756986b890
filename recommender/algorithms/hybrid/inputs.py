"""What every signal starts from: a batch of people's ratings, and what others' ratings predict of them."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypedDict, TypeVar

import numpy as np
from scipy.sparse import csr_array

from recommender.dataset import Catalogue, Dataset
from recommender.maths import ridge
from recommender.maths.biases import mean_stars
from recommender.maths.sparse import (
    cell_rows,
    idf,
    row_sums,
    scale_columns,
    scale_rows,
    tally,
    tf_idf,
    unit_rows,
    with_values,
)
from recommender.profiles import NOT_IN_TRAINING, Profiles

SITE_MEAN_WEIGHT = 2  # so that a first rating of one star already reads as a dislike
SEEN_WEIGHT = 0.8  # a film that was only seen, against one rated at the person's mean
DAMPING, DROPOUT = 0.35, 0.7  # of heavy raters and of much-rated films, in the main solve
HALF_CROWD_RATERS, HALF_CROWD_RATINGS = 10, 500
LARGEST_SOLVE = 10_000
USUAL_TURNOVER = 4  # past raters to each present one, which `recency` and `neighbours` allow for already
PRIOR_RATERS = 10  # imagined, who could have rated a film and did not
YEAR = 365.25 * 24 * 3600

Found = TypeVar("Found")


class BaseModel(TypedDict):
    crowd: float  # how much of one there is, from 0 with no raters towards 1
    mean_stars: float
    typical_size: float  # of the profile that an average rating belongs to
    training: csr_array  # the training users' stars / mean, scaled for the solution
    scales: np.ndarray  # of its columns
    solution: ridge.Solution
    vectors: csr_array  # items × tags
    idf: np.ndarray
    average_vector: np.ndarray
    chances: np.ndarray  # each film's share of the choices of someone of whom nothing is known


def personal_means(profiles: Profiles, site_mean: float) -> np.ndarray:
    """For each value in `ratings.data`, its rater's mean."""
    means = (row_sums(profiles.ratings) + SITE_MEAN_WEIGHT * site_mean) / (profiles.counts + SITE_MEAN_WEIGHT)
    return np.repeat(means.astype(np.float32), profiles.counts)


def learn_base(data: Dataset, regularisation: float) -> BaseModel:
    """`regularisation` is λ as a multiple of the typical profile's size."""
    profiles = data.profiles
    site_mean = 1.0 if data.implicit else mean_stars(profiles)
    sizes = np.maximum(profiles.counts, 1.0)
    typical = max(10.0, float(np.exp(np.log(sizes) @ sizes / max(sizes.sum(), 1))))
    normalised = with_values(profiles.ratings, profiles.ratings.data / personal_means(profiles, site_mean))
    # An item with a single rating links to next to nothing, and there can be very many.
    most_items = min(LARGEST_SOLVE, max(2000, int(np.count_nonzero(profiles.item_counts > 1))))
    vectors = tf_idf(_tag_frequencies(data)).astype(np.float32)
    training, scales = ridge.normalise(normalised, regularisation * typical, DAMPING, DROPOUT)
    chances = prior_chances(data.catalogue)
    raters, ratings = int(np.count_nonzero(profiles.counts)), profiles.ratings.nnz
    return BaseModel(
        crowd=raters / (raters + HALF_CROWD_RATERS) * ratings / (ratings + HALF_CROWD_RATINGS),
        mean_stars=site_mean,
        typical_size=typical,
        training=training,
        scales=scales,
        solution=ridge.solve(training, regularisation * typical, most_items),
        vectors=vectors,
        idf=idf(data.item_tags).astype(np.float32),
        average_vector=chances @ vectors,
        chances=chances,
    )


def prior_chances(catalogue: Catalogue) -> np.ndarray:
    """Shares in proportion to fame. A film of unknown fame is put at the lower quartile."""
    known = catalogue.fame[catalogue.fame > 0]
    fame = np.ones(len(catalogue))
    if len(known):
        fame = np.where(catalogue.fame > 0, catalogue.fame, np.quantile(known, 0.25))
    return (fame / fame.sum()).astype(np.float32)


def _tag_frequencies(data: Dataset) -> csr_array:
    """Items × tags: 1, or √people where several people agree on the tag."""
    taggings = data.profiles.taggings.where(data.profiles.taggings.public)
    people = tally(taggings.items, taggings.tags, data.item_tags.shape)
    return data.item_tags + with_values(people, np.sqrt(people.data) - 1)


def last_times(profiles: Profiles) -> np.ndarray:
    """When each person last rated, in years since 1970; 0 when unknown."""
    times = np.zeros(len(profiles), np.int64)
    np.maximum.at(times, cell_rows(profiles.ratings), profiles.times)
    return times / YEAR


def exposures(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """For each film: from when it could be rated, and how many raters were still rating then.

    That is from its first rating, or else its year. Someone with no dates could rate any film.
    """
    profiles, since = data.profiles, np.full(len(data.catalogue), np.inf)
    np.minimum.at(since, profiles.ratings.indices, profiles.times / YEAR)
    since = np.where(np.isfinite(since), since, data.catalogue.years - 1970)
    last = last_times(profiles)[profiles.counts > 0]
    return since, len(last) - np.searchsorted(np.sort(np.where(last > 0, last, np.inf)), since)


def missed(data: Dataset) -> np.ndarray:
    """For each film: how many times more raters it might have had, beyond the usual turnover. At least 1."""
    ratios = (np.count_nonzero(data.profiles.counts) + PRIOR_RATERS) / (exposures(data)[1] + PRIOR_RATERS)
    return np.maximum(ratios - USUAL_TURNOVER, 1)


class Inputs:
    """Matrices are people × items."""

    def __init__(self, profiles: Profiles, base: BaseModel) -> None:
        self.profiles, self.base = profiles, base
        whole, width = profiles.whole, profiles.ratings.shape[1]
        means = personal_means(whole, base["mean_stars"])
        self.normalised = with_values(whole.ratings, whole.ratings.data / means)  # stars / mean
        self.centred = with_values(whole.ratings, whole.ratings.data - means)  # stars − mean
        if whole.seen is not None and whole.seen.nnz:
            self.normalised = self.normalised + whole.seen * np.float32(SEEN_WEIGHT)
        if profiles.other_films:
            self.other_normalised, self.other_centred = self.normalised[:, width:], self.centred[:, width:]
            self.other_vectors = unit_rows(scale_columns(profiles.other_films.item_tags, base["idf"]))
            self.normalised, self.centred = self.normalised[:, :width], self.centred[:, :width]
        self.counts = np.diff(self.normalised.indptr)
        self.cells = cell_rows(self.normalised), self.normalised.indices
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, work: Callable[[], Found]) -> Found:
        """Kept for one person, whose explanation needs it again. For a batch it would only take memory."""
        if len(self.profiles) != 1:
            return work()
        if key not in self._cache:
            self._cache[key] = work()
        return self._cache[key]

    def own_rows(self, training: csr_array) -> csr_array:
        """Each person's row of a training users × items matrix; zeros for someone who is not in it."""
        rows = self.profiles.training_rows
        if (rows == NOT_IN_TRAINING).all():
            return csr_array(self.profiles.ratings.shape, dtype=np.float32)
        return scale_rows(training[rows], rows != NOT_IN_TRAINING)

    @cached_property
    def enthusiasm(self) -> np.ndarray:
        """For each film, Σ (stars / mean)²: a count of its raters in which a dislike is next to nothing."""
        return np.bincount(self.normalised.indices, self.normalised.data**2, self.normalised.shape[1])

    @cached_property
    def reconstruction(self) -> ridge.LeaveOneOut:
        own = self.own_rows(self.base["training"])
        return ridge.LeaveOneOut(
            self.base["solution"], scale_columns(self.normalised, self.base["scales"]), own
        )

    @cached_property
    def expected(self) -> np.ndarray:
        """The normalised ratings as other people's ratings predict them."""
        return self.reconstruction.predictions() / self.base["scales"]

    @cached_property
    def tags(self) -> tuple[np.ndarray, np.ndarray]:
        others = self.other_vectors if self.profiles.other_films else None
        return self.observed_and_expected(self.base["vectors"], self.base["average_vector"], others)

    def observed_and_expected(
        self, features: csr_array, average: np.ndarray, others: csr_array | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """People × features: how much of each a person's films carry, and how much `expected` does.

        What others' ratings cannot account for is expected to be like the catalogue's `average` film.
        So are the person's other films, whose features are `others`.
        """
        observed, (choices, unaccounted) = (self.normalised @ features).toarray(), self._choices
        if others is not None:
            observed += (self.other_normalised @ others).toarray()
            unaccounted = unaccounted + self.other_normalised @ (np.diff(others.indptr) > 0)
        return observed, (features.T @ choices).T + np.outer(unaccounted, average)

    @cached_property
    def _choices(self) -> tuple[np.ndarray, np.ndarray]:
        choices = np.maximum(self.expected.T, 0, order="C")  # the way round that sparse products want
        return choices, np.maximum(row_sums(self.normalised) - choices.sum(axis=0), 0).astype(np.float32)

    @cached_property
    def now(self) -> np.ndarray:
        """A list is for the time of its person's last rating."""
        return last_times(self.profiles)
