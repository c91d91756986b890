import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recommender import privacy, registry, store
from recommender.dataset import Dataset
from recommender.maths.neighbours import neighbour_sums, ranked_neighbours

FILMS = {film: [f"tag {film % 3}", f"tag {film % 4 + 3}", "film"] for film in range(1, 13)}
histories = st.dictionaries(st.sampled_from(list(FILMS)), st.sampled_from([1, 2.5, 4, 5]), max_size=12)


def visible(ratings, sharing=()):
    data = Dataset.from_records(FILMS, ratings)
    return privacy.visible(data, ~np.isin(data.user_ids, list(sharing)))


def ratings_of(data):
    rows, columns = data.profiles.ratings.nonzero()
    return set(zip(data.user_ids[rows].tolist(), data.catalogue.ids[columns].tolist(), strict=True))


@given(st.dictionaries(st.integers(1, 9), histories, min_size=1), st.sets(st.integers(1, 9), max_size=3))
def test_a_rating_is_kept_if_shared_or_one_of_five_private_ones(ratings, sharing):
    def private_raters(film):
        return sum(film in own for user, own in ratings.items() if user not in sharing)

    data = visible(ratings, sharing)
    assert ratings_of(data) == {
        (user, film)
        for user, own in ratings.items()
        for film in own
        if user in sharing or private_raters(film) >= 5
    }
    assert set(data.user_ids[data.profiles.private].tolist()) == set(data.user_ids.tolist()) - sharing


@given(histories, histories, histories)
def test_what_is_hidden_changes_no_byte(shared, before, after):
    one, other = (b"".join(store.encode(visible({1: shared, 2: own}, [1]))) for own in (before, after))
    assert one == other


def crowd(size):
    """That many private people who all rated films 1 and 2, and a newcomer's profile."""
    data = visible({user: {1: 5, 2: 4} for user in range(size)} | {99: {1: 5}}, [99])
    return data.profile({1: 5})


@pytest.mark.parametrize(("close", "expected"), [(4, [6]), (5, [0, 1, 2, 3, 4, 6])])
def test_private_neighbours_come_five_at_a_time_or_not_at_all(close, expected):
    similarity = np.array([[0.9] * close + [0] * (6 - close) + [0.1]])
    found = ranked_neighbours(similarity, crowd(6), 6).items[0]
    assert found[found >= 0].tolist() == expected


def test_a_sum_over_private_neighbours_has_five_terms_and_none_dominates():
    choices = np.array([[1, 1, 50], *[[1, 1, 1]] * 3, [1, 0, 1], [0, 0, 0], [2, 2, 2]], np.float32)
    similarity = np.array([[900, 0.5, 0.5, 0.5, 0.25, 0.1, 3]])
    sums = neighbour_sums(similarity, crowd(6), 10, csr_array(choices))
    # The sharer adds 6. The five heaviest count 0.25 each, and only the first film has them all evenly.
    assert sums.tolist() == [[6 + 5 * 0.25, 6, 6]]


def test_probing_with_one_film_does_not_return_one_persons_stars():
    dice = random.Random(0)
    ratings = {user: {film: dice.choice([1, 3, 5]) for film in range(2, 13)} for user in range(1, 9)}
    ratings[1] |= {1: 5}
    model = registry.create("user-knn").fit(data := visible(ratings))
    assert not model.score(data.profile({1: 5})).any() and not model.similar(0).any()
    assert model.score(data.profile({2: 5})).any()


@pytest.mark.parametrize(("suppliers", "learned"), [(4, []), (5, ["rare"])])
def test_private_neighbours_supply_a_tag_only_together(suppliers, learned):
    films = {1: ["common"], 2: ["common", "rare"]}
    ratings = {user: {1: 5, 2: 5 if user < suppliers else 1} for user in range(7)}
    data = privacy.visible(Dataset.from_records(films, ratings), np.ones(7, bool))
    (model,) = registry.create("enriched").fit(data).user_models(data.profile({1: 5}))
    assert len(model.positive.neighbours) == 7
    assert [data.catalogue.tags[tag] for tag in model.positive.enriched_tags] == learned
