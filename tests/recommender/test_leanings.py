import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recommender.leanings import leanings, shrinkage


def of(table, stars, item_biases=0, most=8):
    item_tags, items = csr_array(np.array(table, np.float32)), np.arange(len(stars))
    return leanings(item_tags, items, np.array(stars), np.zeros(len(stars)) + item_biases, most)


def test_what_everybody_likes_gives_way_to_what_is_personal():
    table, stars = np.eye(3), [5, 4.5, 1]
    assert of(table, stars, most=1)[0][0].tags == [0]
    assert of(table, stars, item_biases=[1.5, 0, 0], most=1)[0][0].tags == [1]


@given(st.integers(0, 10**6), st.integers(2, 60))
def test_a_lean_is_the_shrunken_gap_from_the_mean(seed, films):
    dice = np.random.default_rng(seed)
    table, stars = dice.random((films, 12)) < 0.3, dice.integers(1, 11, films) / 2
    for sign, side in zip((1, -1), of(table, stars), strict=True):
        strengths = [sign * leaning.lean for leaning in side]
        assert strengths == sorted(strengths, reverse=True) and all(each > 0 for each in strengths)
        for leaning in side:
            for tag in leaning.tags:
                gaps = stars[table[:, tag]] - stars.mean()
                assert leaning.lean == pytest.approx(gaps.sum() / (len(gaps) + shrinkage(films)))


def test_three_ratings_give_hints_and_join_tags_on_the_same_films():
    (liked,), (disliked,) = of([[1, 1, 0, 1], [1, 1, 0, 1], [0, 0, 1, 1]], [5, 5, 1])
    assert (liked.tags, disliked.tags, liked.clear, disliked.clear) == ([0, 1], [2], False, False)


@pytest.mark.parametrize("stars", [[], [4], [4, 4, 4]])
def test_ratings_without_contrast_lean_nowhere(stars):
    assert of(np.eye(3), stars) == ([], [])


def test_a_real_niche_beats_flukes_and_a_tag_on_half_the_films():
    dice = np.random.default_rng(0)
    table = dice.random((2000, 500)) < [0.5, 0.02, *[0.003] * 498]
    stars = dice.normal(3, 0.9, 2000) + 0.4 * table[:, 0] + 0.9 * table[:, 1]
    liked, disliked = of(table, stars)
    assert (liked[0].tags, liked[0].clear) == ([1], True)
    assert not any(leaning.clear for leaning in liked + disliked if leaning.tags[0] > 1)
