import pytest

from survey.models import Genre, Item
from survey.services.catalogue import adding, member_films
from tests.survey.forms import form_at

ITEMS = "/api/v1/items/"
ANORA = {"title": "Anora", "year": 2024}


def post(client, **film):
    return client.post(ITEMS, film, format="json")


def test_a_film_is_added_once_and_can_be_rated(films, api, client_as):
    Genre.objects.create(name="Comedy")
    first = post(api, **ANORA, genres=["comedy"], directors=["Sean Baker"])
    film = first.json()
    assert (first.status_code, film["genres"], film["private"]) == (201, ["Comedy"], True)
    assert Item.objects.get(pk=film["id"]).credits.get().name == "Sean Baker"
    for client in (api, client_as("rater")):
        again = post(client, title=" ANORA\n", year=2024)
        assert (again.status_code, again.json()["id"]) == (200, film["id"])
        assert client.put(f"/api/v1/ratings/{film['id']}/", {"stars": 4}).status_code == 200
    assert post(api, title="Anora", year=1990).status_code == 201


@pytest.mark.parametrize(("name", "code"), [("imdb_id", "tt28607951"), ("wikidata_id", "Q123185887")])
def test_a_film_goes_by_its_id_until_it_is_named(api, name, code):
    assert post(api, **{name: code}).json()["title"] == code
    named = post(api, **ANORA, **{name: code})
    assert (named.status_code, named.json()["title"], Item.objects.count()) == (200, "Anora", 1)


def test_a_member_changes_nothing_in_a_catalogue_film(api, rater):
    heat = Item.objects.create(title="Heat", year=1995, imdb_number=113277)
    assert post(api, title="Cold", imdb_id="tt0113277", directors=["Me"]).json()["title"] == "Heat"
    assert not heat.credits.exists() and not rater.added_films.exists()


@pytest.mark.parametrize(
    ("film", "words"),
    [
        ({}, "title and year"),
        ({"title": "Anora"}, "title and year"),
        ({"title": "\u200b\x07", "year": 2024}, "title and year"),
        ({"title": "A\0", "year": 2024}, "title:"),
        ({"title": "A" * 501, "year": 2024}, "title:"),
        ({"title": "Anora", "year": 24}, "year:"),
        ({"imdb_id": "nm0000001"}, "IMDb id"),
        ({"wikidata_id": "Q" + "9" * 30}, "Wikidata id"),
        ({**ANORA, "directors": ["A"] * 21}, "directors:"),
    ],
)
def test_a_bad_film_is_refused_with_the_cause(api, film, words):
    answer = post(api, **film)
    assert answer.status_code == 400 and words in answer.json()["detail"]
    assert not Item.objects.exists()


def test_a_flood_stops_at_the_limit_until_an_editor_approves(api, monkeypatch):
    monkeypatch.setattr(member_films, "MOST_PER_MEMBER", 2)
    assert [post(api, title=title, year=2024).status_code for title in "ABCA"] == [201, 201, 400, 200]
    assert Item.objects.count() == 2
    member_films.approve(Item.objects.all())
    assert post(api, title="C", year=2024).status_code == 201


@pytest.mark.parametrize(
    ("query", "guess"),
    [
        ("anora 2024", ("anora", 2024)),
        ("Anora, (2024)", ("Anora", 2024)),
        ("blade runner 2149", ("blade runner 2149", None)),
        ("1917", ("1917", None)),
        ("1917 2019", ("1917", 2019)),
    ],
)
def test_a_search_gives_the_title_and_year(query, guess):
    assert adding.title_and_year(query) == guess


def test_a_search_that_finds_nothing_offers_to_add_and_rate_the_film(films, visitor, rater):
    form = form_at(visitor, "/films/?q=the+seed+of+the+sacred+fig+2024", "year")
    answer = form.send(visitor, stars="4")
    rating = rater.ratings.get()
    assert (str(rating.item), rating.stars) == ("The Seed of the Sacred Fig (2024)", 4)
    assert "You gave it 4★" in visitor.get(answer.url).text


def test_the_form_needs_a_year_unless_it_has_an_id(films, visitor, rater):
    form = form_at(visitor, "/films/?q=1", "year")  # under the results
    refused = form.send(visitor, title="Anora", stars="5")
    assert "Give the year too" in refused.text and not rater.added_films.exists()
    form.send(visitor, title="https://www.imdb.com/title/tt28607951/?ref_=x")
    assert rater.added_films.get().item.imdb_id == "tt28607951" and not rater.ratings.exists()
