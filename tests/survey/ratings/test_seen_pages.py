import pytest

from survey.models import Item, Seen, User
from survey.services.ratings import saving, seen, watchlist
from tests.survey.forms import forms_on


def titles(page):
    return [item.title for item, _stars in page.context["films"]]


def seen_button(page, film):
    (form,) = [form for form in forms_on(page) if form.action == f"/films/{film.pk}/rate/"][:1]
    (button,) = [button for button in form.buttons if "seen" in button]
    return form, button


@pytest.mark.parametrize(
    "path", ["/films/", "/tag/?name=action", "/films/{}/", "/watchlist/", "/recommendations/", "/compare/"]
)
def test_one_press_marks_a_film_and_another_takes_it_back(visitor, rater, films, path):
    film = films[1]
    saving.rate(rater, films[2], 5)
    watchlist.add(rater, film)
    path = path.format(film.pk)
    form, button = seen_button(visitor.get(path), film)
    assert form.send(visitor, **button).url == f"{path}#film-{film.pk}"
    page = visitor.get("/seen/")
    assert titles(page) == ["1"]
    form, button = seen_button(page, film)
    form.send(visitor, **button)
    assert not rater.seen.exists()


def test_a_refusal_gives_its_cause(visitor, films, monkeypatch):
    monkeypatch.setattr(seen, "MOST_FILMS", 0)
    page = visitor.post(f"/films/{films[1].pk}/rate/", {"seen": "1"}, follow=True)
    assert "films that are seen but not rated" in page.text and not Seen.objects.exists()


def test_quick_rate_takes_the_answer_and_undoes_it(visitor, rater, films):
    page = visitor.post("/start/", {"item": films[1].pk, "answer": "seen"}, follow=True)
    assert "Seen: 1" in page.text and "seen 1 film without rating it" in page.text
    visitor.post("/start/", {"last": films[1].pk, "last_stars": "0"})
    assert not rater.seen.exists()


def test_undoing_a_rating_in_quick_rate_leaves_an_earlier_mark(visitor, rater, films):
    seen.mark(rater, films[1])
    saving.rate(rater, films[1], 4)
    visitor.post("/start/", {"last": films[1].pk, "last_stars": "4"})
    assert seen.entries(rater).get().item == films[1]


def test_the_unrated_filter_leaves_out_seen_films(visitor, rater, films):
    seen.mark(rater, films[1])
    assert set(titles(visitor.get("/films/"))) - set(titles(visitor.get("/films/?unrated=1"))) == {"1"}


@pytest.mark.parametrize("path", ["/recommendations/", "/compare/", "/ratings/"])
def test_someone_with_no_ratings_is_led_to_their_seen_films(visitor, rater, films, path):
    assert "Rate the films that you have seen" not in visitor.get(path).text
    seen.mark(rater, films[1])
    assert "Rate the films that you have seen" in visitor.get(path).text


def test_the_api_is_your_own_and_repeatable(api, rater, films):
    def listed(query=""):
        return [entry["item"]["title"] for entry in api.get(f"/api/v1/seen/{query}").json()["results"]]

    seen.mark(User.objects.create_user("other"), films[4])
    assert [api.put(f"/api/v1/seen/{films[number].pk}/").status_code for number in (1, 2, 2, 3)] == [200] * 4
    assert (listed(), listed("?order=title")) == (["3", "2", "1"], ["1", "2", "3"])
    assert [api.delete(f"/api/v1/seen/{films[number].pk}/").status_code for number in (1, 1, 4)] == [204] * 3
    saving.rate(rater, films[3], 4)
    assert listed() == ["2"] and Seen.objects.filter(item=films[4]).exists()
    assert [api.get(f"/api/v1/seen/{films[number].pk}/").status_code for number in (2, 4)] == [200, 404]
    assert api.get("/api/v1/seen/?order=stars").status_code == 400


def test_another_members_private_film_cannot_be_marked(api, visitor, films):
    film = Item.objects.create(title="Theirs", awaits_review=True, private=True)
    assert api.put(f"/api/v1/seen/{film.pk}/").status_code == 404
    assert visitor.post(f"/films/{film.pk}/rate/", {"seen": "1"}).status_code == 404


def test_a_choice_that_is_sent_late_yields_to_newer_ones(api, rater, films):
    address = f"/api/v1/seen/{films[1].pk}/"
    watchlist.add(rater, films[1])
    api.put(f"{address}?age=600")
    assert watchlist.entries(rater).exists()
    assert [api.delete(f"{address}?age={age}").status_code for age in (900, 300)] == [409, 204]
