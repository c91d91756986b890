"""The rating baselines against their definitions, written densely."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender import registry
from recommender.algorithms.baselines import ease, item_based
from recommender.algorithms.baselines.feedback import KINDS, feedback
from recommender.dataset import Dataset


def random_data(seed, users=9, films=12):
    """Stars of any value, so that no two similarities tie."""
    random = np.random.default_rng(seed)
    stars = (random.uniform(1, 5, (users, films)) * (random.random((users, films)) < 0.7)).astype(np.float32)
    tags = random.random((films, 5)) < 0.4
    data = Dataset.from_records(
        {film: map(str, np.flatnonzero(row)) for film, row in enumerate(tags)},
        {user: {film: value for film, value in enumerate(row) if value} for user, row in enumerate(stars)},
    )
    return data, stars.astype(float)


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)


def nearest(rows, count):
    cosines = unit(rows) @ unit(rows).T
    np.fill_diagonal(cosines, 0)
    return cosines * (np.argsort(np.argsort(-cosines, kind="stable")) < count)


def scores(name, data, **parameters):
    return registry.create(name, **parameters).fit(data).score(data.profiles)


seeds = st.integers(0, 10_000)


@given(seeds)
def test_user_and_item_knn(seed):
    data, stars = random_data(seed)
    np.testing.assert_allclose(scores("user-knn", data, neighbours=3), nearest(stars, 3) @ stars)
    np.testing.assert_allclose(scores("item-knn", data, neighbours=3), stars @ nearest(stars.T, 3))


@given(seeds)
def test_vector(seed):
    data, stars = random_data(seed)
    tags = data.item_tags.toarray().astype(float)
    vectors = unit(tags * np.log((1 + len(tags)) / (1 + tags.sum(axis=0))))
    np.testing.assert_allclose(scores("vector", data), unit(stars @ vectors) @ vectors.T)


@given(seeds, st.sampled_from([3, 30]))
def test_ease_is_each_item_regressed_on_the_others(seed, users):
    data, stars = random_data(seed, users)
    rated = (stars > 0).astype(float)
    actual = scores("ease", data, regularisation=2)
    for film in range(12):
        others = np.delete(rated, film, axis=1)
        weights = np.linalg.solve(others.T @ others + 2 * np.eye(11), others.T @ rated[:, film])
        np.testing.assert_allclose(actual[:, film], others @ weights, atol=1e-4)


def test_ease_keeps_to_the_most_rated_items_past_its_limit(monkeypatch):
    monkeypatch.setattr(ease, "LARGEST_SOLVE", 4)
    data, stars = random_data(1, 30)
    head = np.argsort(-(stars > 0).sum(axis=0), kind="stable")[:4]
    assert set(np.flatnonzero(scores("ease", data).any(axis=0))) == set(head)


@pytest.mark.filterwarnings("ignore:OpenBLAS")
def test_als_solves_a_profile_as_implicit_does():
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix

    data, stars = random_data(2)
    model = registry.create("als", factors=4, regularisation=1, confidence=3).fit(data)
    peer = AlternatingLeastSquares(factors=4, regularization=1, alpha=3)
    peer.item_factors = model.vectors.astype(np.float32)
    people = peer.recalculate_user(range(9), csr_matrix(stars > 0, dtype=np.float32))
    np.testing.assert_allclose(model.score(data.profiles), people @ model.vectors.T, atol=1e-4)


def test_rating_simi_gives_both_classes_the_rating_neighbours():
    data, stars = random_data(3)
    models = (
        registry.create("enriched", similarity="ratings", neighbours=3).fit(data).user_models(data.profiles)
    )
    for model, cosines in zip(models, nearest(stars, 3), strict=True):
        assert (
            list(model.positive.neighbours)
            == list(model.negative.neighbours)
            == list(np.argsort(-cosines)[:3])
        )


def test_nearest_items_are_the_same_in_strips(monkeypatch):
    monkeypatch.setattr(item_based, "BLOCK_CELLS", 50)
    data, stars = random_data(0)
    np.testing.assert_allclose(scores("item-knn", data, neighbours=3), stars @ nearest(stars.T, 3))


def test_popular_counts_likes_and_feedback_reads_stars_three_ways():
    data = Dataset.from_records({0: [], 1: []}, {0: {0: 3.5, 1: 1.75}, 1: {1: 3.5}})
    assert scores("popular", data)[0].tolist() == [1, 1]
    read = {kind: feedback(data.profiles, kind).toarray()[0].tolist() for kind in KINDS}
    assert read == {"rated": [1, 1], "liked": [1, 0], "stars": [1, 0.5]}
