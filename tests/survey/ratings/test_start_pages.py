import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from survey.services import start
from survey.services.catalogue import browse
from survey.services.ratings import saving, steering
from tests.survey.forms import form_at


def asked(response):
    return response.context["deck"][0][0]


def test_the_site_opens_on_the_start_until_the_goal_is_reached(visitor, rater, starter):
    for film in browse.films()[: start.GOAL]:
        assert visitor.get("/").url == "/start/"
        saving.rate(rater, film, 4)
    assert visitor.get("/").url == "/recommendations/"


@pytest.mark.parametrize(("answer", "news"), [("4", "4★ for "), ("unseen", "Not seen: ")])
def test_the_form_answers_and_undoes(visitor, rater, films, answer, news):
    film = asked(visitor.get("/start/"))
    after = visitor.post("/start/", {"item": film.pk, "answer": answer}, follow=True)
    assert asked(after) != film
    assert f"{news}{film.title}<" in after.text
    form_at(visitor, f"/start/?last={film.pk}", "last").send(visitor, last=film.pk)
    assert asked(visitor.get("/start/")) == film
    assert start.progress(rater).answered == 0


@pytest.mark.parametrize("answer", ["4", "unseen"])
def test_undo_in_a_stale_tab_leaves_a_newer_rating(visitor, rater, films, answer):
    undo = form_at(visitor, visitor.post("/start/", {"item": films[1].pk, "answer": answer}).url, "last")
    saving.rate(rater, films[1], 2)
    assert "that rating stays" in visitor.get(undo.send(visitor, last=films[1].pk).url).text
    assert rater.ratings.get().stars == 2


@pytest.mark.parametrize("form", [{"answer": "9"}, {"item": "9" * 30}, {"item": "\0"}, {"item": ""}])
def test_a_bad_answer_changes_nothing(visitor, rater, films, form):
    answer = {"item": films[1].pk, "answer": "4"} | form
    assert "Not saved: that film" in visitor.post("/start/", answer, follow=True).text
    assert start.progress(rater).answered == 0


def test_a_dismissed_film_is_neither_asked_about_nor_counted(visitor, rater, films):
    steering.set_adventure(rater, 1)
    assert len(start.next_films(rater, 20)) == len(films)
    for film in list(films.values())[1:]:
        steering.dismiss(rater, film)
    (left,) = start.next_films(rater, 20)
    assert start.progress(rater).goal == 1
    assert asked(visitor.get("/start/")) == left


def test_running_out_of_films_leads_to_the_list(visitor, rater, films):
    for film in films.values():
        start.skip(rater, film)
    assert '<div id="question" aria-live="polite"><div class="question over">' in visitor.get("/start/").text
    assert visitor.get("/").url == "/recommendations/"


@pytest.mark.parametrize("path", ["/start/", "/compare/"])
def test_a_site_without_films_says_how_to_get_some(visitor, path):
    assert "tagrec import_data starter" in visitor.get(path).text


@pytest.mark.parametrize("path", ["/start/", "/compare/"])
def test_query_counts_do_not_grow(visitor, rater, films, request, path):
    def queries_after_rating(count):
        visitor.get(path)
        for film in browse.films()[:count]:
            saving.rate(rater, film, 1 + film.pk % 5)
        with CaptureQueriesContext(connection) as queries:
            visitor.get(path)
        return len(queries)

    few = queries_after_rating(2)
    request.getfixturevalue("starter")
    assert queries_after_rating(40) == few
