from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender import questions
from recommender.dataset import Dataset
from recommender.questions import Interviewer
from recommender.readers import read_dataset

UNTAGGED = {film: [] for film in range(12)}
EVENS, ODDS = dict.fromkeys(range(0, 12, 2), 4), dict.fromkeys(range(1, 12, 2), 4)
TWO_CAMPS = Dataset.from_records(UNTAGGED, {user: ODDS if user % 2 else EVENS for user in range(20)})

films = st.integers(0, 11)
opinions = st.dictionaries(films, st.sampled_from([0.5, 2, 3.5, 5]))
catalogues = st.fixed_dictionaries({film: st.sets(st.sampled_from("abcd")) for film in range(12)})
communities = st.dictionaries(st.integers(0, 5), opinions)


@pytest.mark.parametrize(
    ("rated", "unseen", "camp"), [({0: 4}, [], EVENS), ({1: 4}, [], ODDS), ({}, [0], ODDS), ({}, [1], EVENS)]
)
def test_either_kind_of_answer_leads_to_the_films_of_similar_raters(rated, unseen, camp):
    assert set(Interviewer(TWO_CAMPS).next_films(TWO_CAMPS.profile(rated), unseen, 4)) <= set(camp)


def test_the_better_liked_of_two_answers_leads():
    for rated, camp in (({0: 5, 1: 1}, EVENS), ({0: 1, 1: 5}, ODDS)):
        assert Interviewer(TWO_CAMPS).next_films(TWO_CAMPS.profile(rated))[0] in camp


def test_a_rating_overrules_not_having_seen_the_film():
    ask, profile = Interviewer(TWO_CAMPS).next_films, TWO_CAMPS.profile({1: 4})
    assert ask(profile, [1], 12) == ask(profile, [], 12)


def test_a_sample_of_raters_and_of_answers_still_adapts(monkeypatch):
    monkeypatch.setattr(questions, "MOST_RATERS", 8)
    monkeypatch.setattr(questions, "MOST_ANSWERS", 1)
    interviewer = Interviewer(TWO_CAMPS)
    assert len(interviewer.rows) <= 8
    assert sorted(interviewer.next_films(TWO_CAMPS.profile({1: 4, 3: 4}), count=4)) == [5, 7, 9, 11]


def test_twins_are_not_asked_about_in_a_row():
    data = Dataset.from_records({0: "ab", 1: "ab", 2: "cd", 3: "ef"})
    assert Interviewer(data).next_films(data.profile({}), count=4) == [0, 2, 3, 1]
    assert Interviewer(data).next_films(data.profile({0: 5})) == [2]


@given(catalogues, communities, opinions, st.lists(films), st.sets(films), st.integers(0, 14))
def test_questions_are_distinct_open_and_as_many_as_possible(tags, others, rated, unseen, barred, count):
    data, allowed = Dataset.from_records(tags, others), ~np.isin(np.arange(12), list(barred))
    asked = Interviewer(data).next_films(data.profile(rated), unseen, count, allowed)
    still_open = set(tags) - set(rated) - set(unseen) - barred
    assert set(asked) <= still_open
    assert len(asked) == len(set(asked)) == min(count, len(still_open))


@given(catalogues, communities, opinions, opinions, opinions, st.lists(films))
def test_the_old_self_and_the_departed_change_nothing(tags, others, old_self, departed, rated, unseen):
    clean = Dataset.from_records(tags, others)
    stale = Dataset.from_records(tags, others | {8: old_self, 9: departed})
    profile = replace(stale.profile(rated, user=8), departed=np.array([len(others) + 1]))
    expected = Interviewer(clean).next_films(clean.profile(rated), unseen, 3)
    assert Interviewer(stale).next_films(profile, unseen, 3) == expected


@pytest.mark.parametrize("raters", [0, 3])
@pytest.mark.parametrize("genre", ["children", "sci-fi"])
def test_a_new_site_finds_the_one_genre_that_someone_watches(settings, genre, raters):
    starter = read_dataset(settings.STARTER_CATALOGUE)
    catalogue = starter.catalogue
    few = Dataset.from_records(
        dict.fromkeys(range(len(catalogue)), ()),
        {user: dict.fromkeys(range(user, 30, 3), 4) for user in range(raters)},
    )
    data = replace(few, catalogue=catalogue)
    watched = catalogue.genres[:, [catalogue.tag_positions[genre]]].toarray()[:, 0]
    interviewer, rated, unseen = Interviewer(data), {}, []
    for _ in range(15):
        (film,) = interviewer.next_films(data.profile(rated), unseen)
        if watched[film]:
            rated[catalogue.ids[film]] = 5
        else:
            unseen.append(film)
    assert len(rated) > watched[:15].sum()  # what the catalogue's own order finds


def test_a_sequel_waits_even_when_its_tags_differ():
    data = Dataset.from_records({0: "ab", 1: "cd", 2: "ef"})
    titled = replace(data, catalogue=replace(data.catalogue, titles=["Toy Story 2", "Toy Story 3", "Heat"]))
    assert Interviewer(data).next_films(data.profile({}), count=3) == [0, 1, 2]
    assert Interviewer(titled).next_films(data.profile({}), count=3) == [0, 2, 1]
