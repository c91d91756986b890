import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recommender import ranking
from recommender.algorithm import Source
from recommender.algorithms.enriched import Enriched, Initial
from recommender.dataset import Dataset
from tests.recommender.algorithms import literal

FILMS = {0: {"a", "b"}, 1: {"a", "c"}, 2: {"d"}, 3: set(), 4: {"c"}}
RATINGS = {0: {0: 5, 2: 1}, 1: {1: 4}}


def names(data, tags):
    return [data.catalogue.tags[tag] for tag in tags]


def whole_keys(mapping):
    return {int(key): value for key, value in mapping.items()}


def near(expected):
    return pytest.approx(expected, abs=1e-6)


def test_matches_the_worked_example_value_for_value(examples):
    example = json.loads((examples / "enriched-model.json").read_text())
    source = example["input"]
    ratings = {int(user): whole_keys(own) for user, own in source["ratings"].items()}
    data = Dataset.from_records(whole_keys(source["item_tags"]), ratings)
    model = Enriched(min_support=source["min_support"], neighbours=source["neighbours"]).fit(data)
    scores, users = model.score_with_models(data.profiles)
    overall = model.tag_weights(data.profiles).overall

    for row, user in enumerate(data.user_ids):
        expected, weights = example["expected"][str(user)], overall[[row]]
        assert dict(zip(names(data, weights.indices), weights.data, strict=True)) == near(expected["weight"])
        by_id = zip(data.catalogue.ids, scores[row], strict=True)
        assert {str(item): score for item, score in by_id if item not in ratings[user]} == near(
            expected["scores"]
        )
        for side, wanted in ((users[row].positive, expected["pos"]), (users[row].negative, expected["neg"])):
            assert data.catalogue.ids[side.items].tolist() == sorted(wanted["items"])
            assert names(data, side.initial_tags) == wanted["initial_tags"]
            supplied = zip(names(data, side.enriched_tags), data.user_ids[side.suppliers], strict=True)
            assert dict(supplied) == wanted["enriched_from"]
            similar = zip(data.user_ids[side.neighbours], side.similarities, strict=True)
            assert dict(similar) == near(whole_keys(wanted["neighbours"]))


@settings(max_examples=100)
@given(literal.communities(), literal.supports, st.integers(1, 4))
def test_equals_a_literal_enumeration(community, min_support, neighbours):
    item_tags, ratings = community
    data = Dataset.from_records(item_tags, ratings)
    model = Enriched(min_support=min_support, neighbours=neighbours).fit(data)
    scores, users = model.score_with_models(data.profiles)
    for user, own in ratings.items():
        others = {other: theirs for other, theirs in ratings.items() if other != user}
        expected = literal.collaborative_model(item_tags, own, others, min_support, neighbours)
        assert scores[user] == near([literal.score(expected, tags) for tags in item_tags.values()])
        for name, side in vars(users[user]).items():
            assert side.neighbours.tolist() == expected[name]["neighbours"]
            assert (
                dict(zip(names(data, side.enriched_tags), side.suppliers, strict=True))
                == expected[name]["suppliers"]
            )


@given(literal.communities(), literal.supports)
def test_initial_equals_the_enumeration_without_enrichment(community, min_support):
    item_tags, ratings = community
    data = Dataset.from_records(item_tags, ratings)
    model = Initial(min_support=min_support).fit(data)
    expected = literal.initial_model(item_tags, ratings[0], min_support)
    assert model.score(data.profiles)[0] == near(
        [literal.score(expected, tags) for tags in item_tags.values()]
    )
    for side in literal.SIDES:
        means = getattr(model.tag_weights(data.profiles), side)[[0]]
        assert dict(zip(names(data, means.indices), means.data, strict=True)) == near(expected[side]["means"])


@given(literal.communities(), st.sampled_from([Initial, Enriched]))
def test_parts_add_up_to_the_score(community, algorithm):
    data = Dataset.from_records(*community)
    model, profile = algorithm().fit(data), data.profile(community[1][0], user=0)
    explained = model.explain(profile, np.arange(len(data.catalogue)))
    assert [sum(part.value for part in parts) for parts in explained] == near(model.score(profile)[0])


def test_parts_tell_own_tags_from_learned_ones():
    data = Dataset.from_records(FILMS, RATINGS)
    (parts,) = Enriched().fit(data).explain(data.profile(RATINGS[0], user=0), np.array([1]))
    sources = [(part.source, part.tag) for part in parts]
    assert sources == [(Source.BASELINE, None), (Source.OWN_TAG, 0), (Source.LEARNED_TAG, 2)]


@pytest.mark.parametrize(
    "own",
    [{}, {0: 2}, {0: 3.5, 1: 3.5, 2: 3.5}, {2: 5, 4: 1}, {3: 4}],
    ids=["no ratings", "one rating", "all equal, no negatives", "no neighbours", "only an untagged film"],
)
def test_scores_a_newcomer_with(own):
    data = Dataset.from_records(FILMS, RATINGS)
    expected = literal.collaborative_model(FILMS, own, RATINGS, 0.2, 40)
    scores = Enriched().fit(data).score(data.profile(own))
    assert scores[0] == near([literal.score(expected, tags) for tags in FILMS.values()])


def test_an_untagged_film_scores_the_prior():
    data = Dataset.from_records(FILMS, RATINGS)
    assert Enriched().fit(data).score(data.profile({0: 4, 1: 4}))[0, 3] == near(math.log(3))


@pytest.mark.parametrize("shared", [0, 63, 64, 127, 499])
def test_a_film_with_500_tags_supplies_only_the_tags_that_it_pairs(shared):
    many = [f"{number:03}" for number in range(0, 1000, 2)]
    apart = [f"{number:03}" for number in range(1, 200, 2)]
    data = Dataset.from_records({0: many, 1: apart, 2: [many[shared]]}, {0: {0: 5, 1: 5}})
    (user,) = Enriched().fit(data).user_models(data.profile({2: 5}))
    assert names(data, user.positive.enriched_tags) == many[:shared] + many[shared + 1 :]


@pytest.mark.parametrize(("min_support", "carrying", "films"), [(0.2, 1, 5), (0.3, 3, 10), (0.28, 7, 25)])
def test_support_is_compared_exactly(min_support, carrying, films):
    data = Dataset.from_records({item: ["a"] if item < carrying else [] for item in range(films + 1)})
    model = Enriched(min_support=min_support).fit(data)
    for liked, expected in ((films, [0]), (films + 1, [])):
        (user,) = model.user_models(data.profile(dict.fromkeys(range(liked), 4)))
        assert user.positive.initial_tags.tolist() == expected


@pytest.mark.parametrize("algorithm", [Initial, Enriched])
@pytest.mark.parametrize("item_tags", [{}, {0: []}, FILMS])
def test_fits_a_data_set_with_nobody_in_it(algorithm, item_tags):
    data = Dataset.from_records(item_tags)
    model = algorithm().fit(data)
    assert model.score(data.profile({})).tolist() == [[0] * len(item_tags)]
    assert model.score(data.profiles).shape == (0, len(item_tags))


def test_uses_the_profile_given_and_neither_its_old_self_nor_the_departed():
    data = Dataset.from_records(FILMS, RATINGS)
    model, changed = Enriched().fit(data), data.profile({1: 5}, user=0)
    (user,) = model.user_models(changed)
    assert (user.positive.items.tolist(), user.positive.neighbours.tolist()) == ([1], [1])
    (alone,) = model.user_models(replace(changed, departed=np.array([1])))
    assert alone.positive.neighbours.tolist() == []


@pytest.fixture
def crowd():
    random = np.random.default_rng(0)
    item_tags = {item: map(str, random.integers(150, size=25)) for item in range(60)}
    rated = (random.integers(60, size=random.integers(20)) for _ in range(70))
    ratings = {user: {item: random.integers(1, 6) for item in items} for user, items in enumerate(rated)}
    return Dataset.from_records(item_tags, ratings)


def test_block_size_changes_no_score(crowd, monkeypatch):
    together = Enriched().fit(crowd).score(crowd.profiles)
    monkeypatch.setattr(ranking, "BLOCK_CELLS", 500)
    np.testing.assert_allclose(Enriched().fit(crowd).score(crowd.profiles), together, atol=1e-12)


def test_scores_the_same_from_read_only_state(crowd):
    def frozen(value):
        if isinstance(value, dict):
            return {name: frozen(part) for name, part in value.items()}
        if isinstance(value, csr_array):
            return csr_array((frozen(value.data), frozen(value.indices), frozen(value.indptr)), value.shape)
        return np.frombuffer(value.tobytes(), value.dtype)

    model = Enriched().fit(crowd)
    restored = Enriched().restore(crowd, frozen(model.state()))
    np.testing.assert_array_equal(restored.score(crowd.profiles), model.score(crowd.profiles))
