import weakref
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.algorithm import Algorithm, Part, Source
from recommender.algorithms.hybrid import Hybrid, from_tags, tuning
from recommender.algorithms.hybrid.blend import Choices, fit_weights
from recommender.algorithms.hybrid.inputs import YEAR
from recommender.algorithms.hybrid.parts import gather_parts
from recommender.algorithms.hybrid.signal import Terms
from recommender.algorithms.hybrid.trials import hide, kinds_for
from recommender.dataset import Dataset
from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.runner import evaluate
from recommender.ranking import recommend
from recommender.readers import read_dataset

FILMS, RATED_FILMS = 80, 70
THEMES = ["space", "love", "crime", "ghost"]


@pytest.fixture(scope="module")
def community():
    """Four camps that love one theme and dislike the next. Dated, with years, and ten unrated films."""
    random = np.random.default_rng(0)
    tags = {film: [THEMES[film % 4], f"extra {film % 3}"] for film in range(FILMS)}
    ratings = {}
    for user in range(120):
        stars = np.roll([5, 1, 3, 3], user % 4)[np.arange(RATED_FILMS) % 4]
        seen = random.choice(RATED_FILMS, random.integers(4, 30), replace=False, p=stars / stars.sum())
        ratings[user] = dict(zip(seen.tolist(), stars[seen].tolist(), strict=True))
    data = Dataset.from_records(tags, ratings)
    return replace(
        data,
        catalogue=replace(data.catalogue, years=random.integers(1980, 2010, FILMS)),
        profiles=replace(data.profiles, times=random.integers(10**9, 2 * 10**9, data.profiles.ratings.nnz)),
    )


@pytest.fixture(scope="module")
def model(community):
    return Hybrid().fit(community)


@pytest.fixture(scope="module")
def starter():
    return Hybrid().fit(read_dataset(Path(__file__).parents[3] / "fixtures" / "starter"))


@given(
    st.dictionaries(st.integers(0, FILMS - 1), st.sampled_from([0.5, 2, 3.5, 5]), max_size=70),
    st.sampled_from([None, 3]),
    st.sampled_from([0, 15 * 10**8]),
)
def test_parts_add_up_for_any_profile_and_any_film(model, community, ratings, user, now):
    profile = replace(community.profile(ratings, user=user), times=np.full(len(ratings), now))
    films = np.setdiff1d(np.arange(FILMS), list(ratings))
    explained = model.explain(profile, films)
    sums = [sum(part.value for part in parts) for parts in explained]
    np.testing.assert_allclose(sums, model.score(profile)[0, films], atol=1e-4)
    for film, parts in zip(films, explained, strict=True):
        assert {part.item for part in parts} <= {None, *ratings}
        assert {part.tag for part in parts} <= {None, *community.item_tags[[film]].indices}


def test_unrated_films_are_ranked_by_their_tags(model, community):
    profile, unrated = (
        community.profile({0: 5, 4: 5, 8: 5, 1: 1, 5: 1, 9: 1}),
        np.arange(FILMS) >= RATED_FILMS,
    )
    ranked = recommend(model, profile, 10, unrated).items[0]
    assert list(ranked[:2] % 4) == [0, 0] and list(ranked[-2:] % 4) == [1, 1]
    assert Source.LEARNED_TAG in {part.source for part in model.explain(profile, ranked[:1])[0]}


def test_own_old_ratings_do_not_vouch_for_a_film():
    """Only user 0 rated films 0 and 1, so any link between them is their own doing."""
    data = Dataset.from_records({film: [] for film in range(3)}, {0: {0: 5, 1: 5}, 1: {2: 5}})
    model = Hybrid(tune="no").fit(replace(data, profiles=replace(data.profiles, times=10**9 + np.arange(3))))

    def from_film(user):
        (parts,) = model.explain(model.data.profile({0: 5}, user=user), np.array([1]))
        return sum(part.value for part in parts if part.source in (Source.RATED_ITEM, Source.SIMILAR_RATERS))

    assert from_film(user=0) == pytest.approx(0, abs=1e-4) and from_film(user=None) > 0.005


def test_an_earlier_tuning_is_reused_and_an_empty_one_means_the_defaults(model, community, monkeypatch):
    monkeypatch.delattr(tuning, "choose_people")
    again, untuned = Hybrid(), Hybrid()
    again.tuning, untuned.tuning = model.tuning, {}
    np.testing.assert_allclose(again.fit(community).weights, model.weights)
    np.testing.assert_allclose(untuned.fit(community).weights, Hybrid(tune="no").fit(community).weights)
    assert not np.allclose(untuned.weights, model.weights)


def test_weights_are_recovered_from_choices_made_by_them():
    random, true = np.random.default_rng(0), np.array([[2.0, -1], [1, 0], [0, 1]])
    sizes, features = random.integers(3, size=6000), random.standard_normal((6000, 10, 2), np.float32)
    utilities = (features @ true[sizes][:, :, None])[:, :, 0] + random.gumbel(size=(6000, 10))
    chosen = (utilities == utilities.max(axis=1, keepdims=True)).astype(np.float32)
    choices = Choices(np.array([5, 30, 200])[sizes], features, np.zeros_like(chosen), chosen)
    np.testing.assert_allclose(fit_weights(choices, np.zeros((3, 2)), 1), true, atol=0.15)


@pytest.mark.parametrize("kind", ["random", "newcomer", "latest"])
def test_a_trial_splits_each_profile_in_two(community, kind):
    people = community.profiles
    trials = hide(people, np.full(len(people), kind), np.random.default_rng(0))
    assert ((trials.profiles.known + abs(trials.outcomes)) != people.known).nnz == 0
    assert trials.profiles.counts.min() > 0 and np.diff(trials.outcomes.indptr).min() > 0


def test_similar_films_share_a_theme(model):
    assert all(film % 4 == 0 for film in np.argsort(-model.similar(8))[:6])


def test_predicted_stars_follow_taste_where_the_baseline_cannot(model, community):
    profile, films = community.profile({0: 5, 4: 5, 8: 5, 1: 1, 5: 1, 9: 1}), np.array([12, 13])
    loved, hated = model.predict_stars(profile, films)
    assert loved > 4 and hated < 2.5
    assert np.ptp(Algorithm.predict_stars(model, profile, films)) < 1


@pytest.mark.parametrize(
    ("ratings", "wanted"),
    [
        ({"Alien": 5, "The Matrix": 5, "Notting Hill": 1}, "sci-fi"),
        ({"Notting Hill": 5, "Pretty Woman": 4, "The Shining": 1}, "romance"),
        ({"Toy Story": 5, "Spirited Away": 5, "Heat": 2}, "animation"),
    ],
)
def test_three_ratings_and_nobody_else_give_a_sensible_list(starter, ratings, wanted):
    data = starter.data
    ids = dict(zip(data.catalogue.titles, data.catalogue.ids, strict=True))
    top = recommend(starter, data.profile({ids[title]: stars for title, stars in ratings.items()}), 10).items[
        0
    ]
    assert data.item_tags[top][:, [data.catalogue.tag_positions[wanted]]].sum() >= 8


def test_beats_ease_on_real_ratings(real_data):
    entries = {"ease": Entry("ease", {"feedback": "stars"}), "hybrid": Entry("hybrid")}
    results = evaluate(read_dataset(real_data / "films-592"), Plan(entries, seeds=2))
    assert all(results.ratio("hybrid", "ease", group, "precision").value > 1.03 for group in ("warm", "cold"))


def test_work_kept_for_one_person_changes_no_score_and_ends_with_their_profile(model, community):
    together = model.score(community.profiles)
    for row in range(5):
        profile = community.profiles.take(np.array([row]))
        model.score(profile)[:] = 0  # callers overwrite scores
        model.explain(profile, np.arange(FILMS))
        np.testing.assert_allclose(model.score(profile)[0], together[row], atol=1e-4)
    kept = weakref.ref(profile.cache[model])
    del profile
    assert kept() is None


def test_with_few_choices_the_weights_balance_them_against_the_prior():
    """One film of two is chosen 100 times in 100, so the optimum has 100 (1 − σ(w)) = λ(w − prior)."""
    features, chosen = np.tile(np.float32([[1], [0]]), (100, 1, 1)), np.tile(np.float32([1, 0]), (100, 1))
    choices = Choices(np.full(100, 5), features, np.zeros_like(chosen), chosen)
    weights = fit_weights(choices, np.array([[-6.0], [1], [2]]), 5)
    assert weights[:, 0] == pytest.approx([0.69, 1, 2], abs=0.2)


def test_a_long_profile_names_the_films_with_the_largest_shares():
    (parts,) = gather_parts([Terms(Source.RATED_ITEM, -np.arange(1.0, 16)[:, None], np.arange(15))], 1)
    assert [part.item for part in parts] == [*range(3, 15), None]
    assert parts[-1] == Part(Source.OTHER_RATINGS, -6)


def test_the_latest_trial_hides_what_was_rated_last(community):
    people = community.profiles
    kept = hide(people, np.full(len(people), "latest"), np.random.default_rng(0)).profiles
    for row in np.arange(len(people))[:, None]:
        left = sorted(kept.take(row).times)
        assert left == sorted(people.take(row).times)[: len(left)]


def test_tuning_finds_nothing_in_sessions_of_random_ratings():
    """It would, if the links that it judges were learned from the very ratings that it hides."""
    random = np.random.default_rng(0)
    ratings = {user: dict.fromkeys(random.choice(300, 20, replace=False).tolist(), 4) for user in range(40)}
    data = Dataset.from_records(dict.fromkeys(range(300), ()), ratings)
    data = replace(data, profiles=replace(data.profiles, times=10**9 + random.permutation(800)))
    tuning = Hybrid().fit(data).tuning
    assert max(tuning["session"][0]) < 0.5 and max(tuning["popularity"][0]) < 0.5


def test_tuning_learns_to_tell_liked_films_from_disliked_ones(model):
    (_, liking), default = model.tuning["tag-opinion"], from_tags.TagOpinion.liking
    assert liking[0] > default[0]


def test_unrated_films_are_marked_down_only_when_they_are_many():
    def offset(unrated):
        tags = {film: ["a"] for film in range(2 + unrated)}
        model = Hybrid().fit(Dataset.from_records(tags, {0: {0: 5}, 1: {1: 5}}))
        return model.unrated["offsets"][0] / model.base["crowd"]

    assert offset(2) == 0 and offset(200) == pytest.approx(np.log((2 + 20) / (200 + 20)))


def test_predicted_stars_stay_on_the_scale(model, community):
    """Five stars for every film puts the person's bias, added to a well-liked film's, past five."""
    profile = community.profile(dict.fromkeys(range(40), 5))
    assert model.predict_stars(profile, np.arange(40, FILMS)).max() == 5


@pytest.mark.parametrize(("people", "simulated"), [(499, 2), (500, 1), (1000, 0)])
def test_real_newcomers_take_the_place_of_long_histories_cut_short(people, simulated):
    ratings = {user: dict.fromkeys(range(3 if user < people else 12), 4) for user in range(1100)}
    kinds = kinds_for(Dataset.from_records(dict.fromkeys(range(12), ()), ratings).profiles)
    assert list(kinds).count("newcomer") == simulated


def test_an_unrated_film_escapes_its_mark_down_only_if_the_crowd_had_left_before_it_came():
    ratings = {user: dict.fromkeys(range(5), 4) for user in range(200)}
    data = Dataset.from_records(dict.fromkeys(range(200), ("a",)), ratings)
    last_years = np.repeat([2000, 2010], 100 * 5)
    profiles = replace(data.profiles, times=((last_years - 1970) * YEAR).astype(np.int64))
    years = np.r_[np.full(198, 1990), 2005, 2020]
    dated = replace(data, profiles=profiles, catalogue=replace(data.catalogue, years=years))
    old, missed_by_half, missed_by_all = Hybrid(tune="no").fit(dated).unrated["offsets"][-3:]
    assert old == missed_by_half < -1 and missed_by_all > -0.2
