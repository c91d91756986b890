"""To other members a private film is as if it had never been added. To those who have it, it is any film."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse

from recommender.dataset import Dataset
from recommender.errors import InputError
from survey.models import Genre, Item, Study, Tag, User
from survey.services import catalogue
from survey.services.catalogue import adding, posters
from survey.services.catalogue.data_sets import import_dataset
from survey.services.catalogue.facts import Facts
from survey.services.engine import schedule
from survey.services.ratings import own_tags, saving
from survey.services.studies import design
from tests.survey.test_access import METHODS, routes

SECRET = Facts(
    "Alient", 1955, 77, genres=["Noir"], tags=["space", "rare"], directors=["Ada Quill"], runtime=95
)
FILM, MERGED = 9000, 9001


@pytest.fixture
def other(db, rater):
    """A member who has a private film too, on a site with two pages of films."""
    import_dataset(Dataset.from_records({number: ["space"] for number in range(1, 25)}, {}), "films")
    Genre.objects.create(name="Noir")
    catalogue.save(Item(title="Alien", year=1979))
    catalogue.save(Tag(name="approved", status=Tag.Status.APPROVED))
    other = User.objects.create_user("other")
    adding.add_film(other, Facts("Flow", 2024), stars=4)
    for film in Item.objects.exclude(title__in="123"):
        saving.rate(other, film, 3)
    return other


def add_secret(user):
    for pk, title in ((FILM, "Alient"), (MERGED, "10 Aliens")):  # so that their ids are known beforehand
        Item.objects.create(pk=pk, title=title, year=1955, awaits_review=True, private=True)
    film, twin = (adding.add_film(user, facts, stars=5)[0] for facts in (SECRET, Facts("10 Aliens", 1955)))
    catalogue.merge_films(film, [twin])
    own_tags.add(user, film, "approved")
    return film


def logged_in(user):
    (client := Client()).force_login(user)
    return client


def answers(user):
    """To all that could mention the film. Whatever a request changes is taken back."""
    schedule.rebuild_everything()
    client, found = logged_in(user), {}

    def ask(method, address, body=None):
        with transaction.atomic():
            kind = {} if method == "GET" or "/api/" not in address else {"content_type": "application/json"}
            answer = getattr(client, method.lower())(address, body, follow=True, **kind)
            transaction.set_rollback(True)
        found[method, address, str(body)] = answer.status_code, re.sub(r"\b\w{64}\b", "CSRF", answer.text)

    queries = [
        "q=alient",
        "q=alien",
        "q=quill",
        "q=1955",
        "genre=noir",
        "decade=1950",
        "tag=rare",
        "tag=space",
    ]
    for query in [*queries, "order=title", "order=newest", "runtime_to=100", "person=Ada+Quill"]:
        ask("GET", f"/films/?{query}")
        ask("GET", f"/api/v1/items/?{query}")
    for tag in ("rare", "approved", "noir", "space"):
        for address in ("/tag/?name=", "/api/v1/tags/facts/?name=", "/api/v1/tags/?steerable=1&q="):
            ask("GET", address + tag)
        ask("POST", "/steering/", {"tag": tag, "lean": "more"})
    for address in (
        "/start/",
        "/ratings/?order=title",
        "/ratings/?q=alient",
        "/api/v1/start/",
        "/api/v1/tags/",
    ):
        ask("GET", address)
    ask("GET", f"{reverse('person')}?name=Ada+Quill")
    ask("GET", "/api/v1/people/?q=quill")
    for address in ("/api/v1/ratings/", "/api/v1/recommendations/"):
        for entry in ({"item": FILM}, {"imdb_id": "tt77"}):
            ask("POST", address, {"ratings": [entry | {"stars": 5}]})
    ask("POST", "/api/v1/taggings/", {"item": FILM, "tag": "word"})
    ask("POST", "/steering/", {"dismiss": FILM})
    ask("POST", "/start/", {"item": FILM, "answer": "5"})
    ask("POST", "/start/", {"last": MERGED})
    return found


def test_a_private_film_changes_no_answer_to_another_member(other, rater):
    before = answers(other)
    add_secret(rater)
    after = answers(other)
    assert [key for key in before if before[key] != after[key]] == []
    assert "Alien" in after["GET", "/api/v1/items/?q=alient", "None"][1]  # still taken for a typo


def test_no_address_of_a_film_opens_a_private_one(other, rater):
    film = add_secret(rater)
    posters.keep(film, b"image")
    addresses = [Item.objects.get(pk=FILM).poster_url] + [
        reverse(name, args=[number])
        for name, parameters in routes(get_resolver().url_patterns)
        for number in (FILM, MERGED)
        if parameters == ["item_id"] or name in ("api:item", "api:similar", "api:prediction")
    ]
    stranger, holder = logged_in(other), logged_in(rater)
    for address in addresses:
        assert {stranger.generic(method, address).status_code for method in METHODS} <= {404, 405}, address
        assert any(holder.generic(method, address).status_code < 400 for method in METHODS), address


def test_whoever_has_it_finds_it_everywhere(other, rater):
    add_secret(rater)
    client = logged_in(rater)

    def found(query, address="items"):
        listed = client.get(f"/api/v1/{address}/?page_size=100&{query}").json()["results"]
        return [row.get("title") or row["item"] for row in listed]

    assert found("q=alient") == ["Alient"]  # and no guess, as for any title that is typed whole
    for query in ("q=aleint", "q=quill", "genre=noir", "decade=1950", "tag=rare", "tag=approved"):
        assert "Alient" in found(query)
    assert found("order=title")[-2:] == ["Alien", "Alient"] and found("order=newest")[:2] == [
        "Alien",
        "Alient",
    ]
    assert found("q=alient", "ratings") == [FILM] and "1950s" in client.get("/films/").text
    assert (
        client.get("/tag/?name=rare").status_code == 200 and "rare" in client.get("/api/v1/tags/?q=ra").text
    )
    assert "Only you can see this film" in client.get(f"/films/{FILM}/").text
    rated = client.post(
        "/api/v1/ratings/", {"ratings": [{"imdb_id": "tt77", "stars": 1}]}, "application/json"
    )
    assert rated.json() == {"saved": 1}


def test_a_second_member_who_adds_it_can_search_for_it_at_once(other, rater):
    add_secret(rater)
    client = logged_in(other)
    assert "Alient" not in client.get("/api/v1/items/?q=alient").text
    adding.add_film(other, Facts(imdb_number=77))
    assert "Alient" in client.get("/api/v1/items/?q=alient").text


def test_a_study_cannot_have_it(other, rater):
    with pytest.raises(InputError, match="has 0"):
        design.select_films(Study.Subset.FILMS, 0, [], [add_secret(rater)], 1)
