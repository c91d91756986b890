import numpy as np
import pytest

from recommender.dataset import Dataset, positions
from recommender.errors import InputError
from recommender.profiles import NOT_IN_TRAINING


def test_positions_marks_unknown_ids():
    assert positions(np.array([3, 7]), [7, 1, 5, 9, 3]).tolist() == [1, -1, -1, -1, 0]


def test_an_items_tags_are_one_folded_set():
    data = Dataset.from_records(
        {9: ["Film  Noir", " film noir"], 4: []}, {}, [(1, 9, "FILM NOIR"), (1, 4, "Dog")]
    )
    assert data.catalogue.tags == ["dog", "film noir"]
    assert data.item_tags.toarray().tolist() == [[1, 0], [0, 1]]


def test_a_profile_leaves_out_what_the_data_set_lacks():
    data = Dataset.from_records({4: ["dog"], 9: []}, {1: {4: 5}})
    profile = data.profile({9: 2, 5: 3}, [(9, "Dog"), (9, "cat"), (5, "dog")], user=2)
    assert profile.ratings.toarray().tolist() == [[0, 2]]
    assert (profile.taggings.items.tolist(), profile.taggings.tags.tolist()) == ([1], [0])
    assert profile.training_rows.tolist() == [NOT_IN_TRAINING]


def test_taggings_alone_count_as_implicit_ratings():
    data = Dataset.from_records({4: [], 9: []}, taggings=[(1, 9, "a"), (1, 9, "b")])
    assert data.implicit
    assert data.profiles.ratings.toarray().tolist() == [[0, 1]]


def test_a_rating_of_an_unknown_item_is_refused_by_name():
    with pytest.raises(InputError, match="Item 5"):
        Dataset.from_records({4: []}, {1: {5: 3}})
