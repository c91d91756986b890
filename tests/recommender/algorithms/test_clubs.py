"""`hybrid` on the starter, for a few people who share their ratings."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from recommender.algorithm import Source
from recommender.algorithms.hybrid import Hybrid
from recommender.profiles import Profiles, Taggings, rating_matrix
from recommender.ranking import recommend
from recommender.readers import read_dataset

FAVOURITES = ["The Matrix", "Blade Runner", "Alien", "Interstellar", "Inception", "Arrival", "Aliens"]
A = dict.fromkeys([*FAVOURITES, "Terminator 2: Judgment Day"], 5) | {"Titanic": 1, "Toy Story": 1}
B = dict.fromkeys(FAVOURITES[:4], 1) | dict.fromkeys(["Titanic", "Casablanca", "The Notebook"], 5)
THEN, NOW = 15 * 10**8, 18 * 10**8


@pytest.fixture(scope="module")
def starter():
    return read_dataset(Path(__file__).parents[3] / "fixtures" / "starter")


def site(starter, members, crowd=()):
    """Members' ratings are by title, and made now. The crowd's are lists of positions, rated long ago."""
    titles = list(starter.catalogue.titles)
    cells = [
        (row, titles.index(title), stars, NOW)
        for row, own in enumerate(members)
        for title, stars in own.items()
    ]
    cells += [(row, film, 4, THEN) for row, films in enumerate(crowd, len(members)) for film in films]
    rows = np.arange(len(members) + len(crowd))
    ratings, times = rating_matrix(*map(np.array, zip(*cells, strict=True)), (len(rows), len(titles)))
    return replace(starter, user_ids=rows, profiles=Profiles(ratings, times, Taggings.none(), rows))


def top(data, row, count=10):
    return recommend(Hybrid().fit(data), data.profiles.take(np.array([row])), count).items[0]


def test_opposite_tastes_do_not_cross(starter):
    data, science_fiction = site(starter, [A, B]), starter.catalogue.tag_positions["sci-fi"]
    counts = [starter.catalogue.genres[top(data, row)][:, [science_fiction]].sum() for row in (0, 1)]
    assert counts[0] >= 7 and counts[1] <= 1
    assert not A.keys() & {starter.catalogue.titles[film] for film in top(data, 1)}
    assert len({*top(data, 1)} & {*top(site(starter, [B]), 0)}) >= 8


def test_no_part_that_is_alike_for_every_film_dwarfs_the_reasons(starter):
    data = site(starter, [A, B])
    for parts in Hybrid().fit(data).explain(data.profiles.take(np.array([0])), top(data, 0)):
        assert sum(part.value for part in parts if part.source == Source.POPULARITY) > -1


@pytest.mark.parametrize("raters", [0, 300])
def test_a_bare_new_film_that_three_members_love_reaches_the_fourth(starter, raters):
    """It has only genres, as one from an export may, and the crowd stopped before it came."""
    catalogue, random = starter.catalogue, np.random.default_rng(0)
    film = int(np.flatnonzero(catalogue.years == 2024)[-1])
    others = np.arange(len(catalogue)) != film
    bare = replace(
        catalogue, fame=catalogue.fame * others, keywords=catalogue.keywords.multiply(others[:, None]).tocsr()
    )
    bare.keywords.eliminate_zeros()
    chances = catalogue.fame * (catalogue.years < 2017)
    crowd = [
        random.choice(len(catalogue), 40, replace=False, p=chances / chances.sum()) for _ in range(raters)
    ]
    recent = [catalogue.titles[at] for at in np.flatnonzero(catalogue.years >= 2022)[:24]]
    members = [
        dict.fromkeys(recent[start::4], 3.5) | dict.fromkeys(FAVOURITES[start::2], 4) for start in range(4)
    ]

    def place(stars):
        rated = [members[0], *(own | {catalogue.titles[film]: stars} for own in members[1:])]
        return list(top(site(replace(starter, catalogue=bare), rated, crowd), 0, len(catalogue))).index(film)

    assert place(5) < (100 if raters else 300) < place(1)
