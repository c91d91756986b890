from pathlib import Path

import numpy as np
import pytest

from recommender.readers import read_dataset
from recommender.simulation import with_simulated_raters


@pytest.fixture(scope="module")
def catalogue():
    return read_dataset(Path(__file__).parents[2] / "fixtures" / "starter")


def test_the_seed_decides_the_raters(catalogue):
    first, again, other = (with_simulated_raters(catalogue, 20, seed).profiles.ratings for seed in (0, 0, 1))
    assert (first != again).nnz == 0
    assert (first != other).nnz > 0


def test_early_films_are_seen_most_and_tags_stay_the_catalogues(catalogue):
    data = with_simulated_raters(catalogue, 200)
    seen = np.bincount(data.profiles.ratings.indices, minlength=len(data.catalogue))
    assert seen[:50].mean() > 5 * seen[-200:].mean()
    assert set(data.profiles.ratings.data) == {1, 2, 3, 4, 5}
    assert len(data.profiles.taggings) > 100
    assert (data.item_tags != catalogue.item_tags).nnz == 0


def test_films_that_one_rater_likes_share_more_tags_than_with_those_disliked(catalogue):
    data = with_simulated_raters(catalogue, 200)
    shared = (data.item_tags @ data.item_tags.T).toarray()
    np.fill_diagonal(shared, 0)
    liked, disliked = data.profiles.positives.toarray(), data.profiles.negatives.toarray()
    among_liked = (liked @ shared * liked).sum() / (liked.sum(1) * (liked.sum(1) - 1)).sum()
    across = (liked @ shared * disliked).sum() / (liked.sum(1) * disliked.sum(1)).sum()
    assert among_liked > 1.2 * across
