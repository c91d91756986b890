import numpy as np
import pytest
from scipy.sparse import csr_array

from recommender import registry
from recommender.dataset import Dataset
from recommender.evaluation.replay import interview, newcomers, precision, replay, strategies


@pytest.fixture(scope="module")
def camps():
    """Three camps of simulated raters, each rating 24 of its own 30 films and tagging one."""
    random = np.random.default_rng(0)
    ratings = {
        user: dict.fromkeys((30 * (user % 3) + random.permutation(30)[:24]).tolist(), 4) for user in range(60)
    }
    taggings = [(user, next(iter(own)), f"by {user}") for user, own in ratings.items()]
    return Dataset.from_records(dict.fromkeys(range(90), ()), ratings, taggings)


def test_newcomers_leave_no_trace_in_training_and_cannot_reveal_held_out_films(camps):
    people = newcomers(camps, 0)
    gone = np.setdiff1d(camps.user_ids, people.train.user_ids)
    assert len(gone) == 12
    assert people.train.profiles.ratings.nnz == 48 * 24
    assert people.train.item_tags[:, [camps.catalogue.tag_positions[f"by {user}"] for user in gone]].nnz == 0
    assert (np.diff(people.liked.indptr) == 10).all()
    assert (people.answers + 4 * people.liked != camps.profiles.ratings[gone]).nnz == 0


def test_an_interview_gives_undated_stars_of_the_films_asked_about_only(camps):
    answers = csr_array(np.array([[0, 3.5, 0, 5] + [0] * 86], np.float32))
    profiles = interview(strategies(camps)["alphabetical"], answers, 3)  # "0", "1", "10"
    assert (profiles.ratings.indices.tolist(), profiles.ratings.data.tolist()) == ([1], [3.5])
    assert not profiles.times.any()


def test_every_strategy_stops_when_the_films_run_out(camps):
    answers = camps.profiles.ratings[:1]
    for strategy in strategies(camps).values():
        assert (interview(strategy, answers, 100).ratings != answers).nnz == 0


def test_barred_films_give_up_their_places():
    data = Dataset.from_records(
        dict.fromkeys(range(12), ()), {user: dict.fromkeys(range(user + 1), 4) for user in range(12)}
    )
    model, nobody = registry.create("popular").fit(data), data.profile({})
    eleventh, first = data.profile({10: 1}).ratings, data.profile({0: 1}).ratings
    assert precision(model, nobody, eleventh, nobody.ratings) == 0
    assert precision(model, nobody, eleventh, first) == pytest.approx(0.1)


def test_adapting_beats_fixed_orders_when_tastes_divide(camps):
    figures = replay(newcomers(camps, 0), registry.create("user-knn"))
    for fixed in ("most-rated", "alphabetical"):
        assert figures["adaptive"]["rated"].mean() > figures[fixed]["rated"].mean()
        assert figures["adaptive"]["precision"].mean() > figures[fixed]["precision"].mean()
