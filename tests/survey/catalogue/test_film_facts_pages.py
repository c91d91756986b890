"""People, runtimes, synopses and the order of tags: on pages, in the API and in editors' hands."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from survey.models import Item, Tag, Tagging, User
from survey.services import catalogue
from survey.services.catalogue import facts, film_editing, film_tags, member_films
from survey.services.catalogue.facts import Facts
from survey.services.catalogue.lookups import backlog
from survey.services.engine import changes, schedule
from survey.services.ratings import saving, watchlist

ARTICLE = "https://en.wikipedia.org/wiki/Stalker_(1979_film)"
TARKOVSKY, KIESLOWSKI = "Andrei Tarkovsky", "Krzysztof Kieślowski"


def make(title, **known):
    film = Item.objects.create(title=title)
    facts.fill([(film, Facts(**known))])
    changes.catalogue_changed()
    return film


def titles(api, path="items/", **query):
    rows = api.get(f"/api/v1/{path}", query).json()["results"]
    return [row.get("item", row)["title"] for row in rows]


@pytest.fixture
def stalker(db):
    make("Blue", directors=[KIESLOWSKI], runtime=94)
    make("Voyage in Time", directors=["Tonino Guerra"], cast=[TARKOVSKY], runtime=62)
    make("Meeting Tarkovsky")
    return make(
        "Stalker",
        year=1979,
        runtime=162,
        directors=[TARKOVSKY],
        cast=["Alisa Freindlich", "<i>Anatoly</i>"],
        countries=["Soviet Union"],
        tags=["made in the 1970s", "soviet union", "wasteland"],
        synopsis="A guide leads two men <b>into</b> the Zone.",
        synopsis_url=ARTICLE,
    )


def test_the_page_and_the_api_give_the_facts_and_credit_the_synopsis(visitor, api, stalker):
    page = visitor.get(f"/films/{stalker.pk}/")
    for part in ("2h 42m", "/person/?name=Andrei%20Tarkovsky", "Soviet Union", ARTICLE, "CC BY-SA 4.0"):
        assert part in page.text
    assert "&lt;b&gt;into" in page.text and "<i>Anatoly" not in page.text
    assert page.context["tags"] == ["wasteland"]
    item = api.get(f"/api/v1/items/{stalker.pk}/").json()
    assert (item["runtime"], item["directors"], item["countries"]) == (162, [TARKOVSKY], ["Soviet Union"])
    assert (item["cast"][0], item["synopsis_url"]) == ("Alisa Freindlich", ARTICLE)
    assert "CC BY-SA 4.0" in item["synopsis_notice"]
    assert item["tags"] == ["wasteland", *page.context["more_tags"]] and len(item["tags"]) == 6
    Item.objects.update(synopsis_url="")
    assert "Wikipedia" not in visitor.get(f"/films/{stalker.pk}/").text


def test_tags_go_by_rarity_and_public_agreement_alone(db):
    for number in range(30):
        make(f"Film {number}", tags=["a common", *(["b rare", "c rare"] if number < 3 else [])])
    schedule.rebuild_everything()
    film, tag = Item.objects.get(title="Film 0"), Tag.objects.get(name="c rare")
    for name, expected in (("one", "b rare"), ("two", "b rare"), ("three", "c rare")):
        Tagging.objects.create(user=User.objects.create_user(name), item=film, tag=tag)
        assert film_tags.by_relevance(film).telling[::2] == [expected, "a common"]


def test_a_sources_order_of_keywords_counts(db):
    film = make("Film", tags=["moon", "zebra", "apple"])
    assert film_tags.by_relevance(film).telling == ["moon", "zebra", "apple"]


def test_an_alphabetical_order_of_keywords_does_not(db):
    for number in range(4):
        film = make(f"Film {number}", tags=["moon", "zebra"], directors=["Ann Director"])
    make("Another", tags=["moon"])
    schedule.rebuild_everything()
    assert film_tags.by_relevance(film).telling == ["zebra", "moon"]


def test_search_offers_people_and_lists_their_films_after_titles(visitor, api, stalker):
    assert titles(api, q="TARKOV")[0] == "Meeting Tarkovsky"
    assert set(titles(api, q="tarkovsky")[1:]) == {"Stalker", "Voyage in Time"}
    assert titles(api, q="kieslow") == titles(api, q="Kieślowski krz") == ["Blue"]
    assert api.get("/api/v1/people/?q=tark").json()["results"] == [
        {"name": TARKOVSKY, "films": 2, "directed": 1, "acted": 1}
    ]
    assert "/person/?name=Andrei%20Tarkovsky" in visitor.get("/films/?q=tark").text


def test_a_persons_page_has_their_films_by_role_with_stars(visitor, api, rater, stalker):
    def listed(**query):
        page = visitor.get("/person/", {"name": "andrei tarkovsky", "order": "title", **query})
        return [(film.title, stars) for film, stars in page.context["films"]]

    saving.rate(rater, stalker, 4.5)
    assert listed() == [("Stalker", 4.5), ("Voyage in Time", None)]
    assert listed(role="cast") == [("Voyage in Time", None)]
    assert titles(api, person=TARKOVSKY, role="director") == ["Stalker"]
    assert api.get("/api/v1/items/?role=cast").status_code == 400
    for name in ("", "\0", "Andrei", "é" * 5000):
        assert visitor.get("/person/", {"name": name}).status_code == 404


def test_another_members_private_film_reveals_nobody(client, api, rater, stalker):
    def view(user):
        client.force_login(user)
        found = [client.get("/films/", {"q": name}).context for name in ("secret", "tarkovsky")]
        return (
            [[(person.name, person.films) for person in page["people"]] for page in found],
            [len(page["page"]) for page in found],
            client.get("/person/?name=Ann Secret").status_code,
            len(client.get("/person/", {"name": TARKOVSKY}).context["page"]),
        )

    before, owner = view(rater), User.objects.create_user("owner")
    member_films.add(owner, [Facts("Home Movie", 2020, directors=["Ann Secret"], cast=[TARKOVSKY])])
    assert view(owner) == ([[("Ann Secret", 1)], [(TARKOVSKY, 3)]], [1, 4], 200, 3)
    assert view(rater) == before == ([[], [(TARKOVSKY, 2)]], [0, 3], 404, 2)
    assert not titles(api, person="Ann Secret") + titles(api, "people/", q="secret")


@pytest.mark.parametrize("path", ["items/", "watchlist/", "recommendations/"])
def test_lists_filter_by_runtime_and_leave_out_unknown_lengths(visitor, api, rater, stalker, path):
    for film in Item.objects.all():
        watchlist.add(rater, film)
    assert len(titles(api, path)) == 4
    assert set(titles(api, path, runtime_to=94)) == {"Blue", "Voyage in Time"}
    assert titles(api, path, runtime_from=94, runtime_to=161) == ["Blue"]
    for query in ("runtime_to=0", "runtime_from=x", "runtime_from=100&runtime_to=90"):
        assert api.get(f"/api/v1/{path}?{query}").status_code == 400
    page = "/" + path.replace("items", "films")
    short = visitor.get(page, {"runtime_to": 90})
    assert len(short.context["page"]) == 1 and "unknown length" in short.text
    for nonsense in ("²", "0", "9" * 5000):
        assert len(visitor.get(page, {"runtime_to": nonsense}).context["page"]) == 4


def test_listing_films_with_their_people_takes_no_query_for_each(api, stalker):
    def queries(size):
        with CaptureQueriesContext(connection) as made:
            titles(api, page_size=size)
        return len(made)

    queries(1)
    assert queries(1) == queries(4)


def test_the_form_edits_the_facts_and_no_lookup_refills_them(admin_client, stalker):
    address = f"/admin/survey/item/{stalker.pk}/change/"
    shown = admin_client.get(address).context["adminform"].form
    form = {name: shown[name].value() or "" for name in shown.fields} | {"chosen_genres": []}
    assert form["directors"] == TARKOVSKY
    form |= {"directors": "Larisa  Shepitko\r\n\r\nlarisa shepitko", "runtime": "", "synopsis": ""}
    form |= {"wikidata_number": "https://www.wikidata.org/wiki/Q498906", "countries": "USSR\r\nItaly"}
    assert admin_client.post(address, form).status_code == 302
    assert not facts.fill([(Item.objects.get(pk=stalker.pk), Facts(runtime=100, synopsis="Again"))])
    film = Item.objects.get(pk=stalker.pk)
    assert (film.directors, film.cast[0]) == (["Larisa Shepitko"], "Alisa Freindlich")
    assert (film.wikidata_id, film.country_names) == ("Q498906", ["USSR", "Italy"])
    assert (film.runtime, film.synopsis_url) == (None, "")
    tags = set(film.tags.values_list("name", flat=True))
    assert {"larisa shepitko", "wasteland"} <= tags and "andrei tarkovsky" not in tags


def test_the_staff_api_edits_the_facts_or_names_the_mistake(client_as, stalker):
    editor, address = client_as("editor"), f"/api/v1/staff/films/{stalker.pk}/"
    make("Twin", wikidata_number=7)
    wrong = {"runtime": 0, "cast": ["?"], "countries": [str(number) for number in range(101)]}
    wrong |= {"synopsis": "x" * 5001, "synopsis_url": "https://example.org/", "wikidata_id": "7"}
    assert editor.patch(address, wrong, format="json").json()["fields"].keys() == wrong.keys()
    assert "that Wikidata id" in editor.patch(address, {"wikidata_id": "Q7"}, format="json").text
    assert not editor.get(address).json()["edited"]
    given = {
        "wikidata_id": "Q8",
        "runtime": 161,
        "countries": ["USSR"],
        "cast": ["B", "A"],
        "synopsis": "Men",
    }
    expected = given | {"directors": [TARKOVSKY], "edited": True}
    for film in (editor.patch(address, given, format="json").json(), editor.get(address).json()):
        assert {name: film[name] for name in expected} == expected


def test_a_merge_keeps_the_facts_and_the_survivors_billing(stalker):
    Item.objects.filter(pk=stalker.pk).update(wikidata_number=5, edited=True)
    keep = make("Сталкер", runtime=161, cast=["Nikolai Grinko", "Alísa Freindlich"])
    catalogue.merge_films(keep, [stalker])
    assert keep.cast == ["Nikolai Grinko", "Alísa Freindlich", "<i>Anatoly</i>"]
    assert (keep.directors, keep.runtime, keep.countries) == ([TARKOVSKY], 161, "Soviet Union")
    assert (keep.synopsis_url, keep.wikidata_number, keep.edited) == (ARTICLE, 5, True)


def test_a_title_beside_a_name_finds_that_persons_film(api, stalker):
    make("Stalker Returns", directors=["Bo Reed"])
    stranger = User.objects.create_user("stranger")
    member_films.add(stranger, [Facts("Stalker at Home", 2020, directors=[TARKOVSKY])])
    for query in ("stalker tarkovsky", "Andrei Tarkovsky, Stalker", "stalker 1979 freindlich"):
        assert titles(api, q=query) == ["Stalker"]
    assert titles(api, q="blue tarkovsky") == []


def test_a_film_that_an_editor_saves_without_a_title_is_still_looked_up(db):
    film = film_editing.save(Item(title="tt0079944", imdb_number=79944))
    assert list(backlog.for_wikidata()) == [film]
    film.title = "Stalker"
    film_editing.save(film)
    assert not backlog.for_wikidata()


def test_a_merge_fills_gaps_and_keeps_every_title_once(stalker):
    keep = make("Сталкер", other_titles=["The Zone"], runtime=161)
    facts.fill([(stalker, Facts(imdb_number=79944, wikidata_number=5, other_titles=["the zone", "Zona"]))])
    catalogue.merge_films(keep, [stalker])
    assert keep.other_titles.splitlines() == ["The Zone", "Stalker", "Zona"] and "zona" in keep.search_text
    assert (keep.year, keep.imdb_number, keep.wikidata_number, keep.runtime) == (1979, 79944, 5, 161)
    assert (keep.countries, keep.synopsis_url, keep.edited) == ("Soviet Union", ARTICLE, False)


def test_a_private_films_page_says_why_it_has_no_prediction(visitor, rater, stalker):
    saving.rate(rater, stalker, 5)
    ((film, _),) = member_films.add(rater, [Facts("Home Movie", 2020)])
    page = visitor.get(f"/films/{film.pk}/").text
    assert "no predicted stars" in page and "You might give it" not in page


def test_quick_rate_shows_a_films_first_keywords_first(visitor):
    film = make("Film", tags=["moon", "zebra", "apple"], directors=["Ann Director"])
    schedule.rebuild_everything()
    assert visitor.get("/start/").context["deck"] == [(film, [], ["moon", "zebra", "apple", "ann director"])]
