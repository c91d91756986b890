"""Editors approve, fix and merge the films that members added."""

import re
from html import unescape

import pytest

from survey.models import Item, User
from survey.services import catalogue
from survey.services.catalogue import member_films
from survey.services.catalogue.facts import Facts
from survey.services.people import privacy, roles
from survey.services.ratings import saving
from tests.survey.catalogue.test_member_films import add, club, seers  # noqa: F401
from tests.survey.forms import browser, form_at

QUEUE = "/admin/survey/item/queue/"


@pytest.fixture
def editor(db):
    roles.create_editors_group()
    roles.set_role(user := User.objects.create_user("editor"), "editor")
    return browser(user)


def link(page, words):
    return unescape(re.search(rf'href="([^"]+)"[^>]*>{words}<', page.text)[1])


def test_the_queue_approves_the_ticked_films_and_names_nobody(editor, rater):
    anora, flow, retired = (add(rater, Facts(title, 2024)) for title in ("Anora", "Flow", "Rubbish"))
    catalogue.set_retired(Item.objects.filter(pk=retired.pk), True)
    assert "2 films await review" in editor.get("/admin/").text
    listed = editor.get("/admin/survey/item/?review=waiting&q=flow")
    assert list(listed.context["cl"].result_list) == [flow]
    for address in (
        QUEUE,
        *(f"/admin/survey/item/{anora.pk}/{page}/" for page in ("change", "history", "delete")),
    ):
        page = editor.get(address)
        assert "Anora" in page.text and not re.search(rf"\brater\b|{rater.pseudonym}", page.text)
    form_at(editor, QUEUE, "film").send(editor, film=[anora.pk, "x", 10**30])
    assert (len(seers(anora)), list(member_films.queue())) == (2, [flow])


def test_fixing_a_film_leads_back_to_the_queue_and_does_not_approve_it(editor, rater):
    film = add(rater, Facts("anorra", 2024))
    answer = form_at(editor, link(editor.get(QUEUE), "Fix"), "title").send(editor, title="Anora")
    assert (answer.url, member_films.queue().get().title, seers(film)) == (
        f"{QUEUE}?page=1",
        "Anora",
        [rater],
    )


@pytest.mark.parametrize(
    "typed", [Facts("Interstelar", 2014), Facts("Interstellar", 2015)], ids=["typo", "year"]
)
def test_the_queue_suggests_the_catalogues_film_and_keeps_it_in_a_merge(editor, rater, typed):
    kept = Item.objects.create(title="Interstellar", year=2014)
    saving.rate(rater, add(rater, typed), 5)
    answer = form_at(editor, link(editor.get(QUEUE), "Merge…"), "keep").send(editor)
    assert (answer.url, rater.ratings.get().item, add(rater, typed)) == (f"{QUEUE}?page=1", kept, kept)
    assert "No film awaits review" in editor.get(QUEUE).text


def test_a_merge_counts_the_members_of_both_films(club):  # noqa: F811
    films = [add(member, Facts(f"Anora {place // 2}", 2024)) for place, member in enumerate(club[:5])]
    assert seers(catalogue.merge_films(films[0], [films[2]])) == club[:4]
    assert browser(club[5]).get(f"/films/{films[2].pk}/").status_code == 404
    assert seers(catalogue.merge_films(films[0], [films[4]])) == club and films[0].awaits_review


def test_a_film_that_is_merged_with_a_public_one_is_public(club):  # noqa: F811
    privacy.set_sharing(club[1], True)
    film = catalogue.merge_films(add(club[0], Facts(wikidata_number=7)), [add(club[1], Facts("Flow", 2024))])
    assert (seers(film), film.awaits_review, film.title, film.other_titles) == (club, True, "Flow", "")
    privacy.set_sharing(club[1], False)
    assert seers(film) == club[:2]
    catalogue.merge_films(film, [Item.objects.create(title="Straume", wikidata_number=8)])
    assert (seers(film), film.awaits_review, add(club[2], Facts(wikidata_number=8))) == (club, False, film)


def test_the_staff_api_lists_and_approves_them(client_as, rater, api):
    editor, film = client_as("editor"), add(rater)
    Item.objects.create(title="Heat")
    (listed,) = editor.get("/api/v1/staff/films/?awaits_review=true&q=anora").json()["results"]
    assert (listed["id"], listed["private"]) == (film.pk, True)
    assert editor.get("/api/v1/staff/films/?awaits_review=true").json()["count"] == 1
    assert api.post(f"/api/v1/staff/films/{film.pk}/approve/").status_code == 403
    for _ in range(2):
        approved = editor.post(f"/api/v1/staff/films/{film.pk}/approve/").json()
        assert (approved["awaits_review"], approved["private"]) == (False, False)


def test_someone_whom_an_admin_gives_a_rating_has_the_film(admin_client, club):  # noqa: F811
    film = add(club[0])
    admin_client.post("/admin/survey/rating/add/", {"user": club[1].pk, "item": film.pk, "stars": "4.0"})
    assert seers(film) == club[:2]
