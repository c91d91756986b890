import json
from dataclasses import dataclass

import numpy as np
import pytest

from recommender import registry
from recommender.algorithms.baselines.vector import Vector
from recommender.config import Config, parameter
from recommender.dataset import Dataset
from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.protocols import PROTOCOLS
from recommender.evaluation.runner import evaluate
from recommender.evaluation.tuning import validation_splits
from tests.recommender.evaluation.planted import FITTING_PROTOCOLS

TWO = {"popular": Entry("popular"), "user-knn": Entry("user-knn")}


@dataclass(frozen=True)
class PartialConfig(Config):
    serves: str = parameter("nobody", "", choices=("nobody", "warm", "cold"))


@pytest.fixture
def fitted_on(monkeypatch):
    """Registers `partial`, which ranks backwards for everyone but the group it serves."""
    seen = []

    class Partial(Vector):
        name, config_type, grid = "partial", PartialConfig, {"serves": ("warm", "cold")}

        def learn(self):
            seen.append(self.data)

        def score(self, profiles):
            camp = np.arange(len(self.data.catalogue)) % 2 == profiles.training_rows[:, None] % 2
            served = np.where(profiles.counts == 5, "cold", "warm") == self.config.serves
            return (camp == served[:, None]).astype(float)

    monkeypatch.setitem(registry.ALGORITHMS, "partial", Partial)
    return seen


@pytest.fixture(scope="module")
def roomy():
    """Everyone likes 30 films of their camp, so that the training data can be split again."""
    random = np.random.default_rng(0)
    liked = {user: random.permutation(range(user % 2, 90, 2))[:30].tolist() for user in range(50)}
    ratings = {user: dict.fromkeys(films, 5) for user, films in liked.items()}
    return Dataset.from_records(dict.fromkeys(range(90), ()), ratings)


def figures(results):
    return {key: value for key, value in json.loads(results.to_json()).items() if key != "seconds"}


@pytest.mark.parametrize("protocol", FITTING_PROTOCOLS)
def test_the_same_seed_gives_the_same_result(data, protocol):
    plan = Plan(TWO, protocol, seeds=1, tune=True, sample_users=30)
    assert figures(evaluate(data, plan)) == figures(evaluate(data, plan))


def test_a_seed_does_not_depend_on_the_others_or_on_tuning(data):
    both = figures(evaluate(data, Plan(TWO, seeds=2, tune=True)))
    alone = figures(evaluate(data, Plan({"popular": TWO["popular"]}, seeds=1, first_seed=1)))
    first, second = both["groups"]["warm"]["algorithms"]["popular"]["seeds"]
    assert [second] == alone["groups"]["warm"]["algorithms"]["popular"]["seeds"]
    assert first["precision"] != second["precision"]


@pytest.mark.parametrize("seeds", [1, 4])
def test_a_planted_taste_is_found_with_confidence(data, seeds):
    results = evaluate(data, Plan({"popular": Entry("popular"), "vector": Entry("vector")}, seeds=seeds))
    assert results.ratio("vector", "popular", "warm", "precision").low > 1
    assert results.best(["popular", "vector"], "warm", "precision") == "vector"


def test_each_group_gets_its_own_parameters(roomy, fitted_on):
    results = evaluate(roomy, Plan({"p": Entry("partial")}, seeds=1, tune=True))
    chosen = {group: runs[0].tuned["serves"] for (_, group), runs in results.runs.items()}
    assert chosen == {"warm": "warm", "cold": "cold", "active": "warm"}


def test_tuning_sees_only_part_of_the_training_data(roomy, fitted_on):
    evaluate(roomy, Plan({"p": Entry("partial")}, seeds=1, tune=True))
    *validating, _, train = (data.profiles.ratings.toarray() for data in fitted_on)
    assert validating and train.sum() < roomy.profiles.ratings.sum()
    assert all((part <= train).all() and part.sum() < train.sum() for part in validating)


def test_validation_is_repeated_for_a_small_group(roomy):
    splits = validation_splits(PROTOCOLS["thesis"], roomy, np.random.default_rng(0))
    assert len({tuple(split.groups["cold"]) for split in splits}) == 10


def test_a_fixed_parameter_is_fitted_once_for_all_groups(roomy, fitted_on):
    results = evaluate(roomy, Plan({"p": Entry("partial", {"serves": "cold"})}, seeds=1, tune=True))
    assert len(fitted_on) == 1
    assert results.runs["p", "warm"][0].parameters == {"serves": "cold"}
