from math import log2, nan, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from recommender.dataset import Dataset
from recommender.evaluation import intervals
from recommender.evaluation.metrics import measure
from recommender.maths.sparse import incidence


@pytest.fixture(scope="module")
def worked():
    """The first list hits at ranks 1 and 3, of three positives. The second is one disliked film."""
    tags = {0: "ab", 1: "a", 2: "c", 3: "", 4: ""}
    train = Dataset.from_records(tags, {1: {0: 5}, 2: {0: 5, 1: 3}, 3: {0: 4}})
    lists = np.array([[0, 1, 2] + [-1] * 7, [1] + [-1] * 9])
    return measure(lists, incidence([0, 0, 0, 1], [0, 2, 4, 0], (2, 5)), incidence([1], [1], (2, 5)), train)


@pytest.mark.parametrize(
    ("metric", "n", "expected"),
    [
        ("precision", 1, 1 / 2),
        ("precision", 3, 2 / 3 / 2),
        ("precision", 10, 2 / 10 / 2),
        ("rank_score", 2, 1 / 2),
        ("rank_score", 10, (1 + 1 / 3) / 2),
        ("recall", 10, 2 / 3 / 2),
        ("ndcg", 1, 1 / 2),
        ("ndcg", 10, (1 + 1 / 2) / (1 + 1 / log2(3) + 1 / 2) / 2),
        ("coverage", 1, 2 / 5),
        ("coverage", 10, 3 / 5),
        ("novelty", 10, (0 + 1 + 2 + 1) / 4),
        ("tag_diversity", 1, nan),
        ("tag_diversity", 2, 1 - 1 / sqrt(2)),
        ("tag_diversity", 10, 1 - 1 / sqrt(2) / 3),
        ("dislike_share", 1, 1 / 2),
        ("dislike_share", 10, 1 / 3),
    ],
)
def test_metrics_match_worked_values(worked, metric, n, expected):
    assert worked[metric].curve[n - 1] == approx(expected, nan_ok=True)
    if metric != "coverage":
        assert worked[metric].by_user[:, n - 1].mean() == approx(expected, nan_ok=True)


@given(st.integers(0, 99), st.integers(2, 30))
def test_a_difference_has_the_interval_of_the_paired_t_test(seed, size):
    ours, theirs = np.random.default_rng(seed).random((2, size))
    assert intervals.difference(ours, theirs)[1:] == approx(
        stats.ttest_rel(ours, theirs).confidence_interval()
    )


def test_a_ratio_interval_covers_the_truth_19_times_in_20():
    random, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        shared = random.normal(0.3, 0.03, 8)
        found = intervals.ratio(1.1 * shared + random.normal(0, 0.01, 8), shared + random.normal(0, 0.01, 8))
        covered += found.low < 1.1 < found.high
    assert 930 < covered < 970


def test_one_observation_has_no_interval_and_zero_no_ratio():
    assert intervals.ratio(np.array([3.0]), np.array([2.0])) == approx((1.5, nan, nan), nan_ok=True)
    assert np.isnan(intervals.ratio(np.ones(3), np.zeros(3))).all()
