from dataclasses import replace

import numpy as np
import pytest

from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.evaluation import protocols
from recommender.evaluation.protocols import PROTOCOLS
from recommender.evaluation.split import sample_users
from recommender.maths.sparse import cell_rows, with_values
from tests.recommender.evaluation.planted import FITTING_PROTOCOLS


def seen_by_models(data):
    profiles = data.profiles
    columns = [profiles.ratings.toarray(), profiles.times, data.item_tags.toarray()]
    return [column.tolist() for column in (*columns, *vars(profiles.taggings).values())]


@pytest.mark.parametrize("name", FITTING_PROTOCOLS)
@pytest.mark.parametrize("seed", range(3))
def test_changing_what_is_held_out_changes_no_training_data(data, name, seed):
    split, profiles = PROTOCOLS[name].split(data, seed), data.profiles
    held = (split.liked + split.disliked).toarray() > 0
    rated = held[cell_rows(profiles.ratings), profiles.ratings.indices]
    taggings = profiles.taggings
    tagged = held[taggings.users, taggings.items]
    assert rated.any() and tagged.any()
    changed = replace(
        profiles,
        ratings=with_values(profiles.ratings, profiles.ratings.data - np.float32(0.25) * rated),
        times=profiles.times + 5000 * rated,
        taggings=replace(taggings, tags=np.where(tagged, 0, taggings.tags), times=taggings.times + tagged),
    )
    again = PROTOCOLS[name].split(replace(data, profiles=changed), seed)
    assert seen_by_models(again.train) == seen_by_models(split.train)
    assert not (split.train.profiles.known.toarray() * held).any()


def test_thesis_hides_ten_positives_and_leaves_a_fifth_with_five_ratings(data):
    split = protocols.thesis(data, 1)
    warm, cold, active = split.groups.values()
    assert (len(warm), len(cold), len(active)) == (32, 8, 10)
    assert set(active) < set(warm) and not set(warm) & set(cold)
    assert (split.liked * data.profiles.positives).sum(axis=1).tolist() == [10] * 40
    known = split.train.profiles.known.sum(axis=1)
    assert set(known[cold]) == {5} and set(split.train.profiles.counts[warm]) == {16}
    assert (protocols.thesis(data, 2).liked != split.liked).nnz


def test_thesis_trains_on_users_that_it_cannot_test():
    ratings = {
        1: {film: 5 if film < 11 else 1 for film in range(20)},
        2: {film: 5 if film < 10 else 1 for film in range(20)},
        3: dict.fromkeys(range(19), 5),
    }
    split = protocols.thesis(Dataset.from_records(dict.fromkeys(range(20), ()), ratings), 0)
    assert {name: rows.tolist() for name, rows in split.groups.items()} == {"warm": [0], "active": [0]}
    assert split.train.profiles.counts.tolist() == [10, 20, 19]


def test_dislikes_hides_a_fifth_and_judges_it_by_the_full_mean(data):
    split = protocols.dislikes(data, 0)
    assert split.liked.nnz + split.disliked.nnz == data.profiles.ratings.nnz // 5
    assert set((split.disliked * data.profiles.ratings).data) == {1, 1.5}


def test_new_films_keep_their_keywords_and_nothing_else(data):
    split = protocols.new_films(data, 0)
    assert split.allowed.sum() == 16
    assert not split.train.profiles.known.toarray()[:, split.allowed].any()
    assert (split.train.item_tags[split.allowed] != data.catalogue.keywords[split.allowed]).nnz == 0


def test_tagging_hides_a_fifth_of_the_items_of_implicit_data():
    triples = [
        (user, item, tag) for user, items in ((1, 11), (2, 4)) for item in range(items) for tag in "ab"
    ]
    split = protocols.tagging(Dataset.from_records(dict.fromkeys(range(11), ()), None, triples), 0)
    assert split.groups["all"].tolist() == [0]
    assert split.train.profiles.counts.tolist() == [9, 4]
    assert len(split.train.profiles.taggings) == 26


def test_time_trains_only_on_the_past(data):
    late_tags = replace(data.profiles.taggings, times=np.full(len(data.profiles.taggings), 9999))
    split = protocols.time(replace(data, profiles=replace(data.profiles, taggings=late_tags)), 0)
    times = with_values(data.profiles.ratings, data.profiles.times).toarray()
    assert split.train.profiles.counts.tolist() == [21] * 40
    for own, kept in zip(times, split.train.profiles.ratings.toarray() > 0, strict=True):
        assert sorted(own[kept]) == sorted(own[own > 0])[:21]
    assert not len(split.train.profiles.taggings)


@pytest.mark.parametrize("name", FITTING_PROTOCOLS)
@pytest.mark.parametrize("ratings", [{}, {1: {1: 5}}])
def test_a_protocol_with_nobody_to_test_says_what_it_needs(name, ratings):
    with pytest.raises(InputError, match=f"The {name} protocol needs"):
        PROTOCOLS[name].split(Dataset.from_records({1: ["a"]}, ratings), 0)


def test_time_refuses_undated_ratings(data):
    undated = replace(data.profiles, times=np.zeros_like(data.profiles.times))
    with pytest.raises(InputError, match="different, known times"):
        protocols.time(replace(data, profiles=undated), 0)


def test_a_sample_holds_only_its_own_users(data):
    sample = sample_users(data, 7, np.random.default_rng(0))
    assert (sample.profiles.ratings != data.profiles.ratings[sample.user_ids]).nnz == 0
    assert len(sample.profiles.taggings) == 70
    assert sample.profiles.training_rows.tolist() == list(range(7))


@pytest.fixture(scope="module")
def long_histories():
    """Thirty users rate films 0 to 49, each film at its own time, and like the even ones."""
    own = {film: 5 - 3 * (film % 2) for film in range(50)}
    data = Dataset.from_records(dict.fromkeys(own, ()), dict.fromkeys(range(30), own))
    return replace(data, profiles=replace(data.profiles, times=1000 + data.profiles.ratings.indices))


def test_a_club_is_eight_people_alone_with_fifteen_undated_ratings(long_histories):
    split = protocols.club(long_histories, 1)
    members, left = split.groups["all"], split.train.profiles
    assert left.counts[members].tolist() == [15] * 8 and left.ratings.nnz == 120 and not left.times.any()
    assert split.liked.sum(axis=1)[members].tolist() == [10] * 8 and not split.disliked.nnz
    assert not (left.known * split.liked).nnz
    assert members.tolist() != protocols.club(long_histories, 2).groups["all"].tolist()


def test_the_crowd_stops_where_members_go_on_to_later_films(long_histories):
    split = protocols.later_films(long_histories, 1)
    members, left = split.groups["all"], split.train.profiles
    crowd = np.setdiff1d(np.arange(30), members)
    assert len(members) == 20 and left.take(crowd).ratings.indices.max() == 24
    assert split.liked.indices.min() > 24 and split.liked.sum(axis=1)[members].tolist() == [6] * 20
    assert left.counts[members].tolist() == [44] * 20 and not (left.known * split.liked).nnz
