"""When a form counts as sent again. test_every_form.py tries each form."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from survey.models import Invitation, Item, User
from survey.services.operations import locks, repeats
from survey.services.people import accounts, password_reset
from survey.services.ratings import saving
from survey.views.operations.repeats import REDIRECT_SECONDS
from tests.survey.forms import browser, form_at

PASSWORD = "a long password"
TOKEN = {"name": "script", "password": PASSWORD}
NEWCOMER = {"username": "newcomer", "password": PASSWORD}


@pytest.fixture
def member(rater):
    return browser(rater)


@pytest.fixture(params=["as drawn", "from the cookie"])
def form(request):
    """A page's form, with its own CSRF token or with the one that never changes."""

    def form(client, address, having):
        found = form_at(client, address, having)
        if request.param == "from the cookie":
            found.fields["csrfmiddlewaretoken"] = [client.cookies["csrftoken"].value]
        return found

    return form


def double_click(form, client, **values):
    """Two requests at once. Gives the browser that took the second answer alone, and both answers."""
    clicks, together = [browser(like=client) for _ in range(2)], threading.Barrier(2)

    def click(each):
        together.wait()
        try:
            return form.send(each, **values)
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        return clicks[1], list(pool.map(click, clicks))


def test_a_double_click_sends_one_reset_mail(transactional_db, settings, mailoutbox):
    settings.EMAIL_HOST, stranger = "mail.example.org", browser()
    User.objects.create_user("ann", "ann@example.org")
    double_click(form_at(stranger, "/password/reset/", "email"), stranger, email="ann@example.org")
    password_reset._mail_thread.submit(int).result()  # it takes its work in order
    assert len(mailoutbox) == 1


def test_a_double_click_makes_one_account_and_logs_it_in(transactional_db, settings, form):
    settings.OPEN_SIGNUP, stranger = True, browser()
    joined, answers = double_click(form(stranger, "/signup/", "username"), stranger, **NEWCOMER)
    assert [answer.status_code for answer in answers] == [302, 302]
    assert joined.get("/api/v1/account/").json()["username"] == "newcomer"
    assert joined.cookies["sessionid"]["httponly"]


def test_a_double_click_makes_one_token_and_shows_it(transactional_db, member, rater, form, settings):
    _, answers = double_click(form(member, "/account/", "token"), member, **TOKEN)
    (secret,) = [answer.context["secret"] for answer in answers if answer.context][:1]
    assert all(secret in answer.text for answer in answers)
    assert accounts.token_owner(secret) == rater.tokens.get().user
    kept = b"".join(path.read_bytes() for path in (settings.DATA_DIR / "repeats").iterdir())
    assert kept and secret.encode() not in kept


def test_a_double_click_makes_one_film_import_or_invitation(transactional_db, admin_user, form):
    admin = browser(admin_user)
    for address, values, made in (
        ("/admin/survey/item/add/", {"title": "Heat"}, Item.objects),
        ("/import/", {"file": ("mine.csv", b"Title,Rating\nHeat,4\n")}, admin_user.rating_imports),
        ("/admin/survey/invitation/add/", {"people": "Ann <ann@example.org>"}, Invitation.objects),
    ):
        _, (first, second) = double_click(form(admin, address, next(iter(values))), admin, **values)
        assert (made.count(), first.content) == (1, second.content)


@pytest.mark.parametrize("kept_in_memory", [0, 1000])
def test_another_file_of_the_same_name_is_no_repeat(member, rater, form, settings, kept_in_memory):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = kept_in_memory
    upload = form(member, "/import/", "file")
    for stars in b"445":
        upload.send(member, file=("mine.csv", b"Title,Rating\nHeat,%c\n" % stars))
    assert [job.upload.read()[-2:] for job in rater.jobs.order_by("pk")] == [b"4\n", b"5\n"]


def test_going_back_to_a_form_after_doing_something_else_is_meant(member, rater, films, form, api):
    address = f"/films/{films[1].pk}/"
    stars = form(member, address, "stars")
    for other_change in (
        lambda: None,
        lambda: stars.send(member, stars="3"),
        lambda: form(member, address, "stars").send(member, stars=""),
        lambda: api.put(f"/api/v1/ratings/{films[1].pk}/", {"stars": 1}),
    ):
        other_change()
        stars.send(member, stars="5")
        assert rater.ratings.get().stars == 5


def test_a_reload_is_a_repeat_whatever_other_tabs_did(member, rater, films):
    token = form_at(member, "/account/", "token")
    first = token.send(member, **TOKEN)
    form_at(member, f"/films/{films[1].pk}/", "stars").send(member, stars="4")
    assert token.send(member, **TOKEN).content == first.content
    form_at(member, "/account/", "token").send(member, **TOKEN)
    assert rater.tokens.count() == 2


def test_a_refused_form_can_be_tried_again(member, rater, admin_user, films, form, monkeypatch):
    token = form(member, "/account/", "token")
    with monkeypatch.context() as patch:
        patch.setattr(accounts, "MOST_TOKENS", 0)
        assert "Revoke one first" in token.send(member, **TOKEN).text
    assert token.send(member, **TOKEN).context["secret"]

    admin = browser(admin_user)
    merge = form(admin, f"/admin/survey/item/merge/?id={films[1].pk}&id={films[2].pk}", "keep")
    with locks.exclusive("import"):
        merge.send(admin, keep=films[1].pk)
    assert Item.objects.count() == len(films)
    merge.send(admin, keep=films[1].pk)
    assert Item.objects.count() == len(films) - 1


def test_a_repeat_revives_no_login_and_serves_no_other_browser(db, settings, form):
    settings.OPEN_SIGNUP, stranger = True, browser()
    sign_up, joined = form(stranger, "/signup/", "username"), browser(like=stranger)
    sign_up.send(joined, **NEWCOMER)
    other = browser()
    other.get("/signup/")
    assert sign_up.send(other, **NEWCOMER).status_code == 403

    token, thief = form(joined, "/account/", "token"), browser(like=joined)
    secret = token.send(joined, **TOKEN).context["secret"]
    joined.logout()
    assert secret not in token.send(thief, **TOKEN).text
    assert sign_up.send(stranger, **NEWCOMER).context["form"].errors
    assert stranger.get("/api/v1/account/").status_code == 401


def test_no_answer_outlives_an_erasure(transactional_db, rater, admin_user, form):
    admin = browser(admin_user)
    people = form(admin, "/admin/survey/user/", "action")
    links = {"action": "password_links", "index": "0", "_selected_action": rater.pk}
    assert "/password/set/" in people.send(admin, **links).text
    accounts.leave(rater)
    assert "/password/set/" not in people.send(admin, **links).text


def test_answers_expire_and_are_removed(member, rater, films, form, monkeypatch, settings):
    repeats.forget_all()
    stars, later = form(member, f"/films/{films[1].pk}/", "stars"), time.time() + 2 * REDIRECT_SECONDS
    form_at(member, f"/films/{films[2].pk}/", "stars").send(member, stars="2")
    stars.send(member, stars="5")
    saving.clear(User.objects.get(pk=rater.pk), films[1])
    monkeypatch.setattr(time, "time", lambda: later)
    stars.send(member, stars="5")
    assert rater.ratings.get(item=films[1]).stars == 5
    assert (
        len(list((settings.DATA_DIR / "repeats").iterdir())) == 2
    )  # that answer, and the mark of the latest
