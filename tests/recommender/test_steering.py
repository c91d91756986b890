from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.dataset import Dataset
from recommender.ranking import best
from recommender.steering import Filter, Lean, Steerer, Wishes

FILMS, SEQUELS = 300, 60
EVEN, ODD = 0, 1
records = Dataset.from_records(
    {film: ["odd" if film % 2 else "even"] for film in range(FILMS)},
    {user: dict.fromkeys(range(FILMS - 1 - 10 * user, FILMS), 4) for user in range(12)},
)
titles = [f"Long Saga Part {film}" if film < SEQUELS else f"x{film}y" for film in range(FILMS)]
DATA = replace(records, catalogue=replace(records.catalogue, titles=titles))
PERSON, STEERER = DATA.profile({}), Steerer(DATA)
FALLING = -np.arange(FILMS, dtype=float)


def listed(scores, wishes=None, count=20, **options):
    return STEERER.lists(scores[None].copy(), PERSON, {0: wishes} if wishes else {}, count, **options)[0]


@pytest.mark.parametrize("wishes", [None, Wishes()])
def test_no_wishes_keep_the_algorithms_scores_and_order(wishes):
    scores = np.random.default_rng(0).random(FILMS, np.float32)
    picks, plain = listed(scores, wishes), best(scores[None], 20)
    assert picks["item"].tolist() == plain.items[0].tolist()
    assert picks["score"].tolist() == plain.scores[0].tolist()


@pytest.mark.parametrize("scores", [FALLING, FALLING * 1e-4 + 7, np.zeros(FILMS)])
@pytest.mark.parametrize(("lean", "odd"), [(Lean.MORE, 20), (Lean.LESS, 0), (Lean.NEVER, 0)])
def test_a_tag_moves_films_whatever_the_scale(scores, lean, odd):
    picks = listed(scores, Wishes({ODD: lean}))
    assert len(picks) == 20 and (picks["item"] % 2).sum() == odd


def test_adventure_trades_well_known_films_for_others():
    scores, raters = np.random.default_rng(1).random(FILMS), DATA.profiles.known.sum(axis=0)
    popularity = [raters[listed(scores, Wishes(adventure=stop))["item"]].mean() for stop in (-2, 0, 2)]
    assert popularity[0] > popularity[1] > popularity[2]


def test_a_franchise_longer_than_the_list_gets_two_places_in_ten():
    picks = listed(FALLING, varied=True)
    assert np.flatnonzero(picks["item"] < SEQUELS).tolist() == [0, 1, 10, 11]


def test_a_list_of_one_franchise_stays_full():
    assert len(listed(FALLING, varied=True, allowed=np.arange(FILMS) < SEQUELS)) == 20


@given(
    st.integers(0, 99),
    st.builds(
        Wishes,
        st.dictionaries(st.sampled_from([EVEN, ODD]), st.sampled_from(Lean)),
        st.lists(st.integers(0, FILMS - 1)),
        st.integers(-2, 2),
    ),
)
def test_lists_are_sorted_and_their_parts_add_up(seed, wishes):
    scores = np.random.default_rng(seed).random(FILMS) + (np.arange(FILMS) < SEQUELS)
    picks = listed(scores, wishes, varied=True)
    assert (np.diff(picks["score"]) <= 1e-9).all()
    assert not set(picks["item"]) & set(wishes.dismissed)
    for pick in picks:
        added = sum(part.value for part in STEERER.parts(pick, pick["item"], wishes))
        assert scores[pick["item"]] + added == pytest.approx(pick["score"], abs=1e-6)


def test_adventure_trades_films_like_ones_own_for_others():
    person = DATA.profile({0: 5})
    for stop, parity in ((-2, EVEN), (2, ODD)):
        (picks,) = STEERER.lists(np.zeros((1, FILMS)), person, {0: Wishes(adventure=stop)}, 5)
        assert set(picks["item"] % 2) == {parity}


def test_a_range_of_years_includes_both_ends_and_no_unknown_year():
    catalogue = replace(DATA.catalogue, years=np.resize([0, 1989, 1990, 1999, 2000], FILMS))
    assert set(catalogue.years[Filter(year_from=1990, year_to=1999).mask(catalogue)]) == {1990, 1999}
    assert set(catalogue.years[Filter(year_to=1989).mask(catalogue)]) == {1989}


def test_a_range_of_runtimes_includes_both_ends_and_no_unknown_length():
    minutes = np.resize([0, 89, 90, 120, 121], FILMS)
    catalogue = replace(DATA.catalogue, runtimes=minutes.tolist())
    assert set(minutes[Filter(runtime_from=90, runtime_to=120).mask(catalogue)]) == {90, 120}
    assert set(minutes[Filter(runtime_to=89).mask(catalogue)]) == {89}
    assert not Filter(runtime_to=120).mask(DATA.catalogue).any()
