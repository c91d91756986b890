from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from survey import tasks
from survey.models import Genre, Item, LookupTrouble, PendingLookup, Tag, TagAlias, Tagging, User
from survey.models.engine.state import SiteState
from survey.services.catalogue import adding, facts, member_films
from survey.services.catalogue.facts import Facts
from survey.services.catalogue.lookups import backlog, client, describing, rounds, switch
from survey.services.catalogue.lookups.entities import Entity
from survey.services.catalogue.lookups.vocabulary import Vocabulary
from survey.services.operations import queue
from tests import wikimedia as stand_in
from tests.wikimedia import claim, date


@pytest.fixture(autouse=True)
def lookups(db, wikimedia):
    switch.turn_on("ann@example.org")


def added(user, *given, stars=None, **more):
    return adding.add_film(user, Facts(*given, **more), stars)[0]


def catalogued(title, year=None, genres=(), tags=(), **fields):
    item = Item.objects.create(title=title, year=year, **fields)
    for name in genres:
        Genre.objects.get_or_create(name=name)
    facts.link([(item, Facts(genres=genres, tags=tags))])
    return item


def after_a_round(item):
    rounds.run()
    return Item.objects.get(pk=item.pk)


def names(rows):
    return {row.name for row in rows.all()}


def rebuilds():
    return SiteState.load().catalogue_changes


def let_time_pass():
    LookupTrouble.objects.update(retry_at=timezone.now())
    PendingLookup.objects.update(due=timezone.now())


def test_nobody_is_called_until_lookups_are_on(wikimedia, rater, visitor, api, admin_client, monkeypatch):
    switch.turn_off()
    sent = []
    monkeypatch.setattr(queue, "send", lambda task, *arguments: sent.append(task))
    added(rater, imdb_number=1)
    tasks.sweep()
    tasks.look_up_films()
    assert "Wikidata" not in visitor.get("/films/?q=tide").text.replace("IMDb or Wikidata", "")
    assert "Lookups are off" in visitor.get("/films/look-up/?q=tide").text
    assert api.get("/api/v1/items/lookup/?q=tide").json() == {"enabled": False, "results": [], "known": []}
    assert "the site asks nobody" in admin_client.get("/admin/").text
    assert wikimedia.asked == [] and "look_up_films" not in sent
    switch.turn_on("ann@example.org")
    tasks.sweep()
    assert "look_up_films" in sent


@pytest.mark.parametrize("name", ["imdb_id", "wikidata_id"])
def test_a_film_added_by_its_id_alone_gets_everything(wikimedia, api, name):
    catalogued("Old", genres=["Sci-Fi", "Drama"], tags=["grief", "french", "made in the 2020s"])
    film = wikimedia.add_film(
        "Low Tide",
        2024,
        imdb="tt0000007",
        tmdb="70",
        minutes=101,
        synopsis="A diver returns.",
        directors=["Ada Marsh"],
        cast=["Bo Reed", "Cy Lake", "Di Ford", "Ed Wells"],
        countries=["France"],
        languages=["French"],
        genres=["science fiction film", "wetland cinema"],
        subjects=["grief", "tidal power"],
    )
    film["claims"]["P1476"] = [claim({"text": "Marée basse", "language": "fr"})]
    ids = {"imdb_id": "tt0000007", "wikidata_id": film["id"]}
    item = after_a_round(Item(pk=api.post("/api/v1/items/", {name: ids[name]}, format="json").json()["id"]))
    assert (str(item), item.other_titles, item.runtime) == ("Low Tide (2024)", "Marée basse", 101)
    assert (item.imdb_id, item.wikidata_id, item.tmdb_id, item.countries) == (*ids.values(), 70, "France")
    assert (item.synopsis, item.private) == ("A diver returns.", True)
    assert item.synopsis_url == "https://en.wikipedia.org/wiki/Low_Tide_(2024_film)"
    assert names(item.genres) == {"Sci-Fi"} and item.credits.count() == 5
    people = {"ada marsh", "bo reed", "cy lake", "di ford"}
    assert names(item.tags) == {"grief", "french", "made in the 2020s"} | people
    for asked in wikimedia.asked:
        assert asked.headers["User-Agent"].startswith("tagrec/")
        assert asked.headers["User-Agent"].endswith(" (ann@example.org)")
        assert asked.headers["Accept-Encoding"] == "gzip"
        assert asked.query.get("maxlag") == ("5" if asked.path == "/w/api.php" else None)


@pytest.mark.parametrize(
    ("others", "ours", "is_matched"),
    [
        ([("Tide", 1980), ("Tide Two", 2020)], {}, True),
        ([("Tide", 2020)], {}, False),
        ([("Tide", 2021)], {}, False),
        ([], {"year": 2019}, False),
        ([], {"imdb_number": 8}, False),
        ([("Tide", 2020)], {"tmdb_id": 70}, True),
        ([], {"tmdb_id": 70, "title": "Heat", "year": 1995}, False),
    ],
)
def test_a_title_and_year_match_only_when_there_is_no_doubt(wikimedia, rater, others, ours, is_matched):
    film = wikimedia.add_film("Tide", 2020, imdb="tt0000007", tmdb="70", kind=202866)
    for other in others:
        wikimedia.add_film(*other)
    item = after_a_round(added(rater, **{"title": "TIDE!", "year": 2020} | ours))
    assert item.looked_up and item.wikidata_id == (film["id"] if is_matched else None)
    assert not rounds.is_due()


def test_a_members_film_is_asked_about_again_after_a_month(wikimedia, rater):
    item = after_a_round(added(rater, "Tide", 2020))
    assert item.pending_lookup.due > timezone.now() + timedelta(days=29)
    wikimedia.add_film("Tide", 2020, minutes=90)
    let_time_pass()
    assert after_a_round(item).runtime == 90 and not PendingLookup.objects.exists()


def test_ids_that_are_merged_missing_or_not_a_films_spoil_no_batch(wikimedia, rater):
    person, film = wikimedia.add("Ada Marsh"), wikimedia.add_film("Tide", 2020)
    wikimedia.redirects["Q5"] = film["id"]
    for number in (5, 6, 2_000_000_000, 999_999_999_999, int(person["id"][1:])):
        added(rater, wikidata_number=number)
    rounds.run()
    titles = {item.title for item in Item.objects.exclude(looked_up=None)}
    assert titles == {"Tide", "Q6", "Q2000000000", "Q999999999999", person["id"]}


def test_a_tagged_film_gets_people_and_a_synopsis_but_no_tag(wikimedia):
    wikimedia.add_film("Tide", 2020, imdb="tt0000007", synopsis="Wet.", cast=["Bo Reed"], genres=["war film"])
    item = after_a_round(catalogued("The Tide", 2019, tags=["sea"], imdb_number=7))
    assert (str(item), item.synopsis, names(item.credits)) == ("The Tide (2019)", "Wet.", {"Bo Reed"})
    assert names(Tag.objects) == {"sea"}


def test_a_film_with_no_tag_but_its_director_is_bare(wikimedia):
    wikimedia.add_film("Tide", 2020, genres=["war film"])
    item = catalogued("Tide", 2020, genres=["Drama"])
    facts.link([(item, Facts(directors=["Ada Marsh"]))])
    assert names(after_a_round(item).tags) == {"ada marsh", "war"}


def test_a_synopsis_needs_no_rebuild_and_the_most_rated_come_first(wikimedia, rater):
    for number, ratings in ((1, 5), (2, 50), (3, 0)):
        wikimedia.add_film(f"F{number}", 2020, imdb=f"tt000000{number}", synopsis="Wet.")
        catalogued(f"F{number}", 2020, tags=["sea"], imdb_number=number, rating_count=ratings)
    Item.objects.filter(title="F3").update(awaits_review=True)
    before = rebuilds()
    rounds.run()
    assert [asked.path.rpartition("/")[2][:2] for asked in wikimedia.asked[-3:]] == ["F3", "F2", "F1"]
    assert rebuilds() == before and Item.objects.filter(synopsis="Wet.").count() == 3


def test_an_imports_films_are_asked_in_batches_and_cause_one_rebuild(wikimedia, rater):
    for number in range(1, 46):
        wikimedia.add_film(f"F{number}", 2020, imdb=f"tt{10_000_000 + number}", cast=["Bo"])
    member_films.add(rater, [Facts(imdb_number=10_000_000 + number) for number in range(1, 46)], import_id=1)
    before = rebuilds()
    rounds.run()
    assert Item.objects.filter(tags__name="bo").count() == 45
    assert (len(wikimedia.asked), rebuilds()) == (3 + 3 + 1, before + 1)


def test_a_film_added_by_hand_does_not_wait_behind_an_import(wikimedia, rater):
    by_hand = added(rater, imdb_number=99)
    member_films.add(rater, [Facts(imdb_number=number) for number in range(1, 40)], import_id=1)
    rounds.run()
    assert list(Item.objects.exclude(looked_up=None)) == [by_hand]


def test_an_editors_film_is_never_touched_even_if_saved_during_the_lookup(wikimedia, monkeypatch):
    for number in (1, 2, 3):
        wikimedia.add_film("Tide", 2020, imdb=f"tt000000{number}", minutes=90, synopsis="Wet.")
        catalogued("Ours", imdb_number=number, edited=number == 1)
    save = rounds.saving.save

    def edit_then_save(answers):
        Item.objects.filter(imdb_number=2).update(edited=True)
        Item.objects.filter(imdb_number=3).update(imdb_number=4)
        save(answers)

    monkeypatch.setattr(rounds.saving, "save", edit_then_save)
    rounds.run()
    assert set(Item.objects.values_list("year", "runtime", "synopsis")) == {(None, None, "")}
    assert "tt0000001" not in str(wikimedia.asked)


def test_an_id_alone_is_merged_into_the_film_that_it_names(wikimedia, rater):
    ours = catalogued("Tide", 2020, imdb_number=7)
    number = int(wikimedia.add_film("Tide", 2020, imdb="tt0000007")["id"][1:])
    double = added(rater, wikidata_number=number, stars=4)
    ours = after_a_round(ours)
    assert Item.objects.known_as(double.pk).get() == ours == rater.ratings.get().item
    assert (ours.wikidata_number, ours.other_titles, ours.private) == (number, "", False)


def test_a_titled_duplicate_is_left_to_the_editors(wikimedia, rater):
    ours = catalogued("Marée", 2020, imdb_number=7)
    wikimedia.add_film("Tide", 2020, imdb="tt0000007")
    double = after_a_round(added(rater, "Tide", 2020))
    assert (double.awaits_review, double.imdb_number) == (True, None) and ours in Item.objects.all()


def test_wikidatas_words_become_the_sites_own(rater):
    tags = [
        "dark comedy",
        "psychological",
        "coming of age",
        "zombies",
        "family",
        "heists",
        "gore",
        "new york",
    ]
    film = catalogued("Old", genres=["Comedy", "Horror", "Children", "Science Fiction"], tags=tags)
    TagAlias.objects.create(name="bereavement", tag=Tag.objects.get(name="family"))
    Tag.objects.filter(name="gore").update(status=Tag.Status.HIDDEN)
    Tagging.objects.create(user=rater, item=film, tag=Tag.objects.create(name="my secret"))
    added(User.objects.create_user("bo"), "Private", 2020, directors=["Ada Marsh"])
    words = Vocabulary()
    genres = [
        "black comedy film",
        "psychological horror film",
        "coming-of-age story",
        "zombie film",
        "family film",
    ]
    assert words.genres([*genres, "science fiction film", "war film", "mumblecore"]) == [
        *("comedy", "horror", "children", "science fiction", "war")
    ]
    assert words.tags(genres, []) == ["dark comedy", "psychological", "coming of age", "zombies"]
    subjects = ["bereavement", "New York City", "gore", "my secret", "Ada Marsh", "beekeeping"]
    assert words.tags([], subjects) == ["family", "new york"]


def test_ranks_units_and_unknown_values_are_respected(wikimedia):
    film = wikimedia.add_film("Tide\u202e\x00\n<b>\ud800")
    film["claims"] |= {
        "P345": [claim("tt0000001", "deprecated"), claim("nm0000002"), claim(None), claim("tt0000003")],
        "P4947": [claim("4"), claim("5", "preferred")],
        "P577": [claim(date(2021), "preferred"), claim(date(2020)), claim(date(2000, precision=7))],
        "P2047": [claim({"amount": "+90", "unit": "1"}), claim({"amount": "+1.5", "unit": "x/Q25235"})],
    }
    found = describing.details(Entity(1, film), {})
    assert (found.title, found.imdb_number, found.tmdb_id, found.year, found.runtime) == (
        "Tide <b>",
        3,
        5,
        2020,
        90,
    )


KEYS = st.sampled_from(
    ["id", "time", "precision", "amount", "unit", "text", "value", "en", "enwiki", "title"]
)
LEAVES = (
    st.none() | st.integers() | st.floats() | st.text() | st.sampled_from(["+1e999", "nan", "x/Q7727", "Q1"])
)
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=6)


@given(JSON)
def test_no_value_in_an_entity_makes_facts_that_do_not_fit(value):
    properties = ["P31", "P57", "P345", "P577", "P1476", "P2047", "P4947"]
    claims = {name: [claim(value), value] for name in properties}
    film = Entity(1, {"labels": {"mul": {"value": "Tide"}, "en": value}, "aliases": value, "claims": claims})
    item = Item()
    facts.fill_fields(item, describing.details(film, {}))
    item.clean_fields(["shows_tmdb_image"])


@pytest.mark.parametrize(
    "page", [{"type": "disambiguation"}, {"wikibase_item": "Q1"}, {"extract": ["x"]}, {"extract": "x" * 5001}]
)
def test_an_article_that_is_not_the_films_gives_no_synopsis(wikimedia, rater, page):
    wikimedia.add_film("Tide", 2020, synopsis="Wet.")
    wikimedia.summaries["Tide_(2020_film)"] |= page
    item = after_a_round(added(rater, "Tide", 2020))
    assert item.wikidata_id and (item.synopsis, item.synopsis_url) == ("", "") and not rounds.is_due()


FAULTS = stand_in.RUBBISH | {
    "refuses": stand_in.refuses(),
    "lags": stand_in.lags(),
    "hangs": stand_in.hangs,
    "drips its headers": stand_in.drips(b"HTTP/1.0 200 OK\r\nServer: "),
    "drips its body": stand_in.drips(b"HTTP/1.0 200 OK\r\n\r\n"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failure_is_shown_waited_out_and_loses_nothing(wikimedia, rater, monkeypatch, fault):
    wikimedia.add_film("Tide", 2020, imdb="tt0000007")
    wikimedia.faults[""] = FAULTS[fault]
    with monkeypatch.context() as patch:
        patch.setattr(client, "REPLY_SECONDS", 0.1)
        item = after_a_round(added(rater, imdb_number=7))
        rounds.run()
    assert len(wikimedia.asked) == len(backlog.progress().troubles) == 1 and not item.looked_up
    wikimedia.faults.clear()
    let_time_pass()
    assert after_a_round(item).title == "Tide" and not backlog.progress().troubles


def test_retry_after_is_kept_even_if_the_owner_insists(wikimedia, rater, admin_client):
    wikimedia.faults[""] = stand_in.refuses(3600)
    after_a_round(added(rater, "Private Film", 2020))
    admin_client.post("/admin/site/lookups/", {"retry": ""})
    assert (
        LookupTrouble.objects.get().retry_at > timezone.now() + timedelta(minutes=59) and not rounds.is_due()
    )
    page = admin_client.get("/admin/").text
    assert "Wikidata gave no answer (HTTP 429)" in page and "0 of 1" in page and "Private Film" not in page


def test_one_film_that_always_fails_holds_up_no_other(wikimedia):
    for number in (1, 2, 3):
        wikimedia.add_film("Tide", 2020 + number, imdb=f"tt000000{number}")
        catalogued("Tide", imdb_number=number)
    wikimedia.faults["tt0000003"] = stand_in.answer(500)
    for _ in range(3):
        rounds.run()
        let_time_pass()
    assert set(Item.objects.values_list("year", flat=True)) == {2021, 2022, None}
    assert backlog.progress().failed == 1


def test_wikipedia_being_down_delays_only_synopses(wikimedia, rater):
    wikimedia.add_film("Tide", 2020, synopsis="Wet.")
    wikimedia.add_film("Ebb", 2020, imdb="tt0000007")
    wikimedia.faults["summary"] = stand_in.answer(502)
    tide = after_a_round(added(rater, "Tide", 2020))
    assert after_a_round(added(rater, imdb_number=7)).title == "Ebb"
    wikimedia.faults.clear()
    backlog.retry_now()
    assert after_a_round(tide).synopsis == "Wet."


@pytest.mark.parametrize(
    ("wikidata", "wikipedia"),
    [
        ("/", "/"),
        ("/w", "/api/rest_v1/"),
        ("/w/api.php?x=1", "/api/rest_v1/page/summary/"),
        ("", "/w/api.php"),
    ],
)
def test_an_address_may_go_part_or_all_of_the_way_to_the_api(wikimedia, settings, rater, wikidata, wikipedia):
    settings.WIKIDATA_URL, settings.WIKIPEDIA_URL = wikimedia.url + wikidata, wikimedia.url + wikipedia
    wikimedia.add_film("AC/DC?", 2020, synopsis="Loud.")
    assert after_a_round(added(rater, "AC/DC?", 2020)).synopsis == "Loud."
