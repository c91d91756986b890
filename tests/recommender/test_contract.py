"""What every registered algorithm promises, and the manual's example with them."""

import doctest
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from recommender import registry, store
from recommender.algorithm import Source
from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.ranking import NO_ITEM, recommend

GUIDE = Path(__file__).parents[2] / "docs" / "researchers.md"
THEMES = [["space", "robot", "alien", "laser"], ["love", "paris", "wedding", "letters"]]
FILMS = 24  # even ones have the first theme


def documented_example():
    namespace = {"__name__": __name__}
    exec(re.search(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1], namespace)
    return namespace["TagOverlap"]


@pytest.fixture(params=[*registry.ALGORITHMS, "the example"])
def algorithm(request):
    return registry.ALGORITHMS.get(request.param) or documented_example()


@pytest.fixture(scope="module")
def planted():
    """Two camps, each rating and tagging mostly its own theme's films."""
    random = np.random.default_rng(0)
    item_tags = {film: random.choice(THEMES[film % 2], 3, replace=False).tolist() for film in range(FILMS)}
    ratings, taggings = {}, []
    for user in range(60):
        own = random.choice(range(user % 2, FILMS, 2), 8, replace=False).tolist()
        ratings[user] = dict.fromkeys(own, 5) | {int(random.choice(range(1 - user % 2, FILMS, 2))): 1}
        taggings += [(user, film, random.choice(item_tags[film])) for film in own[:5]]
    return Dataset.from_records(item_tags | {FILMS: []}, ratings, taggings)


@pytest.fixture
def model(algorithm, planted):
    return algorithm().fit(planted)


@pytest.fixture
def newcomer(planted):
    return planted.profile({0: 5, 2: 5, 4: 4.5, 1: 1}, [(0, "space"), (2, "robot")])


def test_finds_a_planted_taste_for_someone_unseen(model, newcomer):
    top = recommend(model, newcomer, 3).items[0]
    assert NO_ITEM not in top and not {0, 1, 2, 4} & set(top)
    assert model.name == "popular" or (top % 2 == 0).all()


def test_a_batch_scores_as_its_people_do_alone(model, planted):
    together = model.score(planted.profiles)
    assert together.shape == (60, FILMS + 1) and not np.isnan(together).any()
    for row in (0, 7, 59):
        alone = model.score(planted.profiles.take(np.array([row])))
        np.testing.assert_allclose(alone[0], together[row], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("ratings", [{}, {3: 2}, {0: 4, 1: 4}, {0: 5, 2: 5, 4: 4.5, 1: 1}, {FILMS: 5}])
@pytest.mark.parametrize("taggings", [[], [(0, "space")]])
def test_parts_add_up_to_the_score(model, planted, ratings, taggings):
    profile = planted.profile(ratings, taggings)
    top = recommend(model, profile, FILMS)
    listed = top.items[0] != NO_ITEM
    explained = model.explain(profile, top.items[0, listed])
    sums = [sum(part.value for part in parts) for parts in explained]
    np.testing.assert_allclose(sums, top.scores[0, listed], rtol=1e-4, atol=1e-5)
    named = {part.item for parts in explained for part in parts if part.source == Source.RATED_ITEM}
    assert named <= {*ratings, *(item for item, _ in taggings)}
    assert model.explain(profile, np.zeros(0, np.int32)) == []


def test_scores_survive_saving_and_refitting(algorithm, model, planted, newcomer, tmp_path):
    (tmp_path / "model").write_bytes(b"".join(store.encode({"data": planted, "state": model.state()})))
    restored = algorithm().restore(**store.load(tmp_path / "model"))
    expected = model.score(newcomer)
    model.score(newcomer)[:] = 0
    for twin in (model, restored, algorithm().fit(planted)):
        np.testing.assert_allclose(twin.score(newcomer), expected, rtol=1e-6, atol=1e-6)
    assert restored.explain(newcomer, np.array([6]))


def test_scores_with_everyone_departed(model, newcomer):
    assert not np.isnan(model.score(replace(newcomer, departed=np.arange(60)))).any()


@pytest.mark.parametrize(
    "records",
    [
        ({}, {}),
        ({1: ["a"], 2: ["a"]}, {}),
        ({1: [], 2: []}, {1: {1: 3}}),
        ({1: ["a"]}, {1: {1: 3}, 2: {}}),
        ({1: [], 2: []}, None, [(1, 1, "a"), (2, 2, "a")]),
    ],
    ids=["nothing", "no people", "no tags", "one film", "only taggings"],
)
def test_fits_scant_data(algorithm, records):
    data = Dataset.from_records(*records)
    model = algorithm().fit(data)
    for profiles in (data.profiles, data.profile({}), data.profile({1: 5})):
        scores = model.score(profiles)
        assert scores.shape == profiles.ratings.shape
        assert not (np.isnan(scores) | (scores == np.inf)).any()


def test_grid_is_valid_and_unknown_parameters_are_refused(algorithm):
    for name, values in algorithm.grid.items():
        assert [getattr(algorithm(**{name: value}).config, name) for value in values] == list(values)
    with pytest.raises(InputError, match="colour"):
        algorithm(colour="red")


def test_the_manuals_library_example_runs():
    assert doctest.testfile(str(GUIDE), module_relative=False, encoding="utf-8") == (0, 6)
