from dataclasses import replace

import numpy as np
import pytest

from recommender.dataset import Dataset
from recommender.profiles import rating_matrix

FILMS = dict.fromkeys(range(7), ())


def test_a_rating_at_the_mean_is_positive():
    profile = Dataset.from_records(FILMS).profile({0: 2, 1: 3, 2: 4})
    assert (profile.positives.indices.tolist(), profile.negatives.indices.tolist()) == ([1, 2], [0])


@pytest.mark.parametrize("stars", [0.1, 3.3, 4.5])
def test_equal_ratings_are_all_positive(stars):
    assert Dataset.from_records(FILMS).profile(dict.fromkeys(FILMS, stars)).is_positive.all()


def test_take_keeps_ratings_taggings_and_training_rows_together():
    data = Dataset.from_records(FILMS, {0: {0: 1}, 1: {1: 2}, 2: {2: 3, 3: 4}}, [(0, 5, "a"), (1, 6, "b")])
    taken = data.profiles.take(np.array([2, 0]))
    assert taken.ratings.toarray()[:, :4].tolist() == [[0, 0, 3, 4], [1, 0, 0, 0]]
    assert (taken.taggings.users.tolist(), taken.taggings.items.tolist()) == ([1], [5])
    assert taken.training_rows.tolist() == [2, 0]


def test_keep_recomputes_the_classes():
    profile = Dataset.from_records(FILMS).profile({0: 1, 1: 2, 2: 5})
    assert profile.positives.indices.tolist() == [2]
    assert profile.keep(np.array([True, True, False]), np.zeros(0, bool)).positives.indices.tolist() == [1]


def test_of_repeated_ratings_the_latest_then_the_last_wins():
    users, items, stars, times = np.array([(1, 0, 5, 9), (0, 1, 2, 4), (1, 0, 1, 3), (0, 1, 3, 4)]).T
    matrix, kept_times = rating_matrix(users, items, stars, times, (2, 2))
    assert (matrix.toarray().tolist(), kept_times.tolist()) == ([[0, 3], [5, 0]], [4, 9])


def test_take_keeps_each_ratings_time_and_counts_its_own_raters():
    everyone = Dataset.from_records(FILMS, {0: {0: 1}, 1: {2: 2}, 2: {2: 3, 3: 4}}).profiles
    taken = replace(everyone, times=np.array([10, 20, 30, 40])).take(np.array([2, 0]))
    assert taken.times.tolist() == [30, 40, 10]
    assert everyone.item_counts.tolist() == [1, 0, 2, 1, 0, 0, 0]
    assert taken.item_counts.tolist() == [1, 0, 1, 1, 0, 0, 0]
