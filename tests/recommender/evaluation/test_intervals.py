import json

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from recommender.evaluation import intervals
from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.runner import evaluate
from tests.recommender.evaluation.planted import FITTING_PROTOCOLS

TWO = {"popular": Entry("popular"), "vector": Entry("vector")}


@pytest.mark.parametrize(
    ("tested", "by_user", "by_seed", "noise"),
    [(100, 1, 0, 0.1), (100, 1, 0, 1), (20, 1, 0, 1), (100, 0, 0, 1), (100, 0.3, 1, 1)],
    ids=["seeds hide the same", "the same users", "some users", "only the split", "a seed moves everyone"],
)
@pytest.mark.parametrize("seeds", [3, 8])
def test_intervals_cover_the_truth_about_19_times_in_20(seeds, tested, by_user, by_seed, noise):
    random, covered = np.random.default_rng(0), []
    for _ in range(400):
        ease, gain = random.normal(20, 3, 100), random.normal(0, by_user, 100)
        users = [random.choice(100, tested, replace=False) for _ in range(seeds)]
        who, moved = np.concatenate(users), random.normal(0, by_seed, seeds).repeat(tested)
        theirs = ease[who]
        ours = 1.1 * theirs + gain[who] + moved + random.normal(0, noise, len(who))
        gap, ratio = intervals.difference(ours, theirs, users), intervals.ratio(ours, theirs, users)
        covered.append([gap.low < 2 < gap.high, ratio.low < 1.1 < ratio.high])
    assert np.mean(covered, axis=0) == approx([0.95, 0.95], abs=0.035)


def test_repeating_the_same_results_does_not_narrow_an_interval():
    ours, theirs = np.random.default_rng(0).random((2, 30))
    repeated = intervals.difference(np.tile(ours, 8), np.tile(theirs, 8), [np.arange(30)] * 8)
    assert repeated[1:] == approx(stats.ttest_rel(ours, theirs).confidence_interval())


def test_seeds_weigh_alike_and_an_undefined_one_is_left_out():
    users = [np.array(["a"]), np.array(["a", "b", "c"]), np.array(["b"])]
    assert intervals.difference(np.array([4, 1, 2, 3, np.nan]), np.zeros(5), users).value == approx(3)


def test_under_the_time_protocol_more_seeds_give_the_interval_of_the_users(data):
    one, many = (evaluate(data, Plan(TWO, "time", seeds=seeds)) for seeds in (1, 4))
    figure = ("vector", "popular", "all", "precision")
    assert one.ratio(*figure).low < one.ratio(*figure).high
    assert many.ratio(*figure) == approx(one.ratio(*figure))


@pytest.mark.parametrize("protocol", FITTING_PROTOCOLS)
def test_every_protocol_centres_on_the_reported_means_and_gives_coverage_no_interval(data, protocol):
    results = evaluate(data, Plan(TWO, protocol, seeds=2, sample_users=30))
    for group in json.loads(results.to_json())["groups"].values():
        popular, vector = group["algorithms"].values()
        for metric in ("precision", "novelty", "coverage"):
            found = vector["against_baseline"][metric]
            gap = vector["mean"][metric][found["n"] - 1] - popular["mean"][metric][found["n"] - 1]
            assert found["difference"]["value"] == approx(gap, abs=1e-6)
            assert (found["difference"]["low"] is None) == (metric == "coverage")
