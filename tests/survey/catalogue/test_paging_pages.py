import html
import re
from random import Random

import pytest

from survey.models import Genre, Item, Rating, Watchlist
from survey.services.engine import builds
from survey.services.ratings import saving, watchlist

FILMS = 65
OWN_FILM_ORDERS = [sign + name for name in ("date", "title", "year") for sign in ("", "-")]
LISTS = [
    *(f"/films/?unrated=1&order={order}" for order in ("popular", "newest", "title")),
    *("/films/?unrated=1&q=film", "/films/", "/films/?order=newest", "/tag/?name=drama"),
    *(f"/watchlist/?order={order}" for order in OWN_FILM_ORDERS),
    *(f"/ratings/?order={order}" for order in (*OWN_FILM_ORDERS, "stars", "-stars")),
]


@pytest.fixture
def catalogue(db):
    """With ties in every order, and films that have no year."""
    dice, drama = Random(1), Genre.objects.create(name="Drama", tag="drama")
    for _ in range(FILMS):
        film = Item.objects.create(title=f"Film {dice.choice('abcde')}", year=dice.choice([None, 1990, 2001]))
        film.genres.add(drama)
    return list(Item.objects.all())


def shown(response):
    return [getattr(row, "item", row) for row in response.context["page"]]


def link(response, words):
    found = re.search(f'<a[^>]* href="([?]?[^"]*page=[^"]*)">{words}</a>', response.text)
    return found and response.request["PATH_INFO"] + html.unescape(found[1])


@pytest.mark.parametrize("step", ["Next", "Previous"])
@pytest.mark.parametrize("path", LISTS)
def test_no_film_is_skipped_whatever_is_done_on_the_way(visitor, rater, catalogue, path, step):
    dice = Random(2)
    for film in catalogue:
        if path.startswith("/watchlist"):
            Watchlist.objects.create(user=rater, item=film, timestamp=dice.randrange(9))
        elif "unrated" not in path and (path.startswith("/ratings") or dice.random() < 0.6):
            Rating.objects.create(
                user=rater, item=film, stars=dice.randint(2, 9) / 2, timestamp=dice.randrange(9)
            )
    builds.rebuild()
    address = path + ("" if step == "Next" else "&page=4" if "?" in path else "?page=4")
    seen, changed = [], set()
    while address:
        response = visitor.get(address)
        assert shown(response)
        seen += shown(response)
        for film in shown(response)[:2] + shown(response)[-2:]:
            changed.add(film)
            if dice.random() < 0.5:
                saving.rate(rater, film, dice.choice([0.5, 5]))
            else:
                saving.clear(rater, film)
                watchlist.remove(rater, film)
        builds.rebuild()
        address = link(response, step)
    assert set(seen) == set(catalogue)
    assert all(seen.count(film) == 1 for film in set(catalogue) - changed)


def test_a_page_number_and_a_reload_keep_the_place(visitor, rater, catalogue):
    first = visitor.get("/films/?unrated=1")
    for film in catalogue[:5]:
        saving.rate(rater, film, 4)
    assert shown(visitor.get(link(first, "2"))) == catalogue[20:40]
    assert shown(visitor.get(link(first, "3"))) == catalogue[40:60]
    saving.rate(rater, catalogue[20], 4)
    second = visitor.get(link(first, "2"))
    assert shown(second) == catalogue[21:41]
    assert "2 of 4" in second.text
    assert shown(visitor.get(link(second, "Previous"))) == catalogue[5:20]


def test_an_emptied_page_gives_way_to_the_nearest(visitor, rater, catalogue):
    third = visitor.get("/films/?unrated=1&page=3")
    for film in catalogue[:20] + catalogue[60:]:
        saving.rate(rater, film, 4)
    assert shown(visitor.get(link(third, "Next"))) == catalogue[40:60]
    assert shown(visitor.get(link(third, "1"))) == catalogue[20:40]


@pytest.mark.parametrize("page", ["2_after", "1_before_" + "9" * 5000, "0_after_1_2_3_4_5", "9_before_-0.5"])
def test_a_mistyped_cursor_still_gives_a_page(visitor, catalogue, page):
    assert 0 < len(shown(visitor.get("/films/", {"page": page}))) <= 20
    assert visitor.get("/ratings/", {"page": page, "order": "title"}).status_code == 200
