import re
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.db import connection

from survey.models import Item, User
from survey.services.catalogue import adding
from survey.services.catalogue.lookups import client, offers, switch
from survey.services.operations.locks import exclusive
from survey.services.people import throttle
from tests import wikimedia as stand_in

PAGE, API = "/films/look-up/", "/api/v1/items/lookup/"


@pytest.fixture(autouse=True)
def tides(db, wikimedia):
    switch.turn_on("ann@example.org")
    Item.objects.create(title="Heat", year=1995)
    return [
        wikimedia.add_film("Tide", 1977, imdb="tt0000001", directors=["Ada Marsh"]),
        wikimedia.add_film("Tide", 2024, imdb="tt0000002", directors=["Bo <b>Reed</b>"], kind=29168811),
        wikimedia.add_film("Tide", 2001, kind=7725634),  # a novel
    ]


def offered(api, query="tide"):
    return [film["year"] for film in api.get(API, {"q": query}).json()["results"]]


def test_the_sites_own_search_links_to_the_matches_and_waits_for_nobody(visitor, wikimedia):
    assert f'href="{PAGE}?q=tide"' in visitor.get("/films/?q=tide").text
    assert f'href="{PAGE}?q=heat"' in visitor.get("/films/?q=heat").text
    assert PAGE not in visitor.get("/films/").text and wikimedia.asked == []


def test_one_click_adds_and_rates_without_asking_again(visitor, rater, wikimedia, tides):
    page = visitor.get(PAGE, {"q": "tide"}).text
    assert "1977 · <bdi>Ada Marsh" in page and "Bo &lt;b&gt;Reed" in page
    films = re.findall(r'name="film" value="(.+?)"', page)
    wikimedia.asked.clear()
    for _ in range(2):
        assert "You gave it 4★" in visitor.post(PAGE, {"film": films[1], "stars": 4}, follow=True).text
    item = rater.ratings.get(stars=4).item
    assert (str(item), item.wikidata_id, item.imdb_number, item.private) == (
        "Tide (2024)",
        tides[1]["id"],
        2,
        True,
    )
    for wrong in (
        {"film": films[0] + "x"},
        {"film": films[0], "stars": "9"},
        {"film": films[0], "stars": "x"},
    ):
        assert "notice error" in visitor.post(PAGE, wrong, follow=True).text
    assert Item.objects.count() == 2 and wikimedia.asked == []


def test_an_offer_from_the_api_can_be_posted_as_it_is(api, tides):
    first = api.get(API, {"q": "https://www.imdb.com/title/tt0000001/"}).json()["results"][0]
    ids = {"wikidata_id": tides[0]["id"], "imdb_id": "tt0000001"}
    assert first == {"title": "Tide", "year": 1977, "directors": ["Ada Marsh"]} | ids
    item = api.post("/api/v1/items/", first, format="json").json()
    assert [film["id"] for film in api.get(API, {"q": tides[0]["id"]}).json()["known"]] == [item["id"]]


@pytest.mark.parametrize(
    ("ours", "years"),
    [
        ({"title": "Marée", "imdb_number": 1}, [2024]),
        ({"title": "Tide", "year": 1977}, [2024]),
        ({"title": "Tide", "year": 1977, "imdb_number": 9}, [1977, 2024]),
    ],
)
def test_a_film_that_the_site_has_is_not_offered(api, ours, years):
    Item.objects.create(**ours)
    assert offered(api) == years


def test_nothing_shows_what_another_member_searched_for_or_added(api, wikimedia):
    before, requests = api.get(API, {"q": "tide"}).json(), len(wikimedia.asked)
    other = User.objects.create_user("bo")
    adding.add_film(other, offers.search(other, "tide").new[0], 5)
    wikimedia.asked.clear()
    assert api.get(API, {"q": "tide"}).json() == before
    assert len(wikimedia.asked) == requests  # an answer from a cache would be telling by its speed


def test_a_search_is_sent_as_plain_words_within_the_limit(api, wikimedia):
    assert offered(api, '-"TIDE*"') == offered(api, "tide " * 99) == [1977, 2024]
    assert offered(api, "tide haswbstatement:P31=Q7725634") == offered(api, "?!") == []
    assert all(asked.query.get("srsearch", ":").count(":") == 1 for asked in wikimedia.asked)
    assert not any("maxlag" in asked.query for asked in wikimedia.asked)


@pytest.mark.parametrize("fault", [stand_in.hangs, stand_in.RUBBISH["a page"], stand_in.refuses()])
def test_a_failure_gets_a_message_and_a_way_on(visitor, api, wikimedia, monkeypatch, fault):
    monkeypatch.setattr(client, "SEARCH_SECONDS", 0.1)
    wikimedia.faults[""] = fault
    page = visitor.get(PAGE, {"q": "tide"}).text
    assert "Try again" in page and "Add a film by hand" in page
    refusal = api.get(API, {"q": "tide"})
    assert refusal.status_code == 503 and "Wikidata" in refusal.json()["detail"]


def test_after_a_refusal_no_search_is_sent_until_the_time_is_up(api, wikimedia):
    wikimedia.faults[""] = stand_in.refuses()
    assert [api.get(API, {"q": "tide"}).status_code for _ in range(2)] == [503, 503]
    assert len(wikimedia.asked) == 1


def test_each_member_has_their_own_allowance(api, client_as, monkeypatch):
    monkeypatch.setattr(offers, "SEARCHES", throttle.Limit("lookup", 2, 2))
    assert [api.get(API, {"q": "tide"}).status_code for _ in range(3)] == [200, 200, 429]
    assert offered(client_as("editor")) == [1977, 2024]


def test_no_request_goes_out_while_another_process_has_one_out(api, wikimedia, monkeypatch):
    monkeypatch.setattr(client, "SEARCH_SECONDS", 0.1)
    with exclusive("lookup-request"):
        assert api.get(API, {"q": "tide"}).status_code == 503
    assert wikimedia.asked == []


def test_a_turn_lasts_long_enough_to_keep_the_rate(api, wikimedia, monkeypatch):
    pauses = []
    monkeypatch.setattr(client, "SECONDS_APART", 0.35)
    monkeypatch.setattr(client, "time", SimpleNamespace(monotonic=lambda: 1, sleep=pauses.append))
    offered(api)
    assert pauses == pytest.approx([0.35] * len(wikimedia.asked)) and len(pauses) == 3


@pytest.mark.django_db(transaction=True)
def test_slow_replies_hold_two_threads_at_most(rater, wikimedia, monkeypatch):
    monkeypatch.setattr(client, "SEARCH_SECONDS", 60)
    wikimedia.faults[""] = stand_in.hangs
    refusals = threading.Semaphore(0)

    def search(_):
        try:
            return len(offers.search(rater, "tide").new)
        except offers.Unanswered:
            refusals.release()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        results = pool.map(search, range(4))
        refused = refusals.acquire(timeout=30) and refusals.acquire(timeout=30) and wikimedia.hanging.wait(30)
        out_at_once = len(wikimedia.asked)
        wikimedia.released.set()
    assert (refused, out_at_once, list(filter(None, results))) == (True, 1, [2, 2])


def test_the_owner_turns_lookups_on_and_off_from_the_dashboard(admin_client):
    def press(**fields):
        return admin_client.post("/admin/site/lookups/", fields, follow=True).text

    assert "Turn lookups on" in press(off="") and not switch.is_on()
    assert "Give an email address" in press(contact="me") and not switch.is_on()
    assert "0 of 1" in press(contact="bo@example.org") and switch.contact() == "bo@example.org"
