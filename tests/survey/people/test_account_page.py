import logging
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from survey.models import Attempt, User
from survey.services.people import accounts, password_reset, privacy, throttle

PASSWORD = "a long password"


def log_in(password, path="/login/", name="rater", **meta):
    return Client().post(path, {"username": name, "password": password}, **meta)


@pytest.mark.parametrize("path", ["/login/", "/admin/login/"])
def test_guessing_blocks_the_guesser_and_not_the_owner(rater, path):
    for guess in range(throttle.LOGIN.per_name):
        log_in("wrong", path, name="Rater", HTTP_X_FORWARDED_FOR=f"192.0.2.{guess}")
    assert "Too many tries" in log_in(PASSWORD, path).text
    assert log_in(PASSWORD).status_code == 429
    assert log_in(PASSWORD, REMOTE_ADDR="192.0.2.1").status_code == 302
    Attempt.objects.update(made=timezone.now() - timedelta(minutes=throttle.WINDOW_MINUTES))
    assert log_in(PASSWORD).status_code == 302


def test_behind_a_proxy_only_the_address_that_it_added_counts(rater, settings):
    settings.REST_FRAMEWORK = settings.REST_FRAMEWORK | {"NUM_PROXIES": 1}
    for guess in range(throttle.LOGIN.per_name):
        log_in("wrong", HTTP_X_FORWARDED_FOR=f"192.0.2.{guess}, 2001:db8::{guess}")
    assert log_in(PASSWORD, HTTP_X_FORWARDED_FOR="2001:db8::ff").status_code == 429
    assert log_in(PASSWORD, HTTP_X_FORWARDED_FOR="2001:db8:1::1").status_code == 302


def test_a_reset_answers_alike_for_any_address_and_links_to_the_site(
    transactional_db, rater, settings, mailoutbox
):
    settings.EMAIL_HOST, settings.SITE_URL = "localhost", "https://films.example"
    User.objects.update(email="me@example.test")

    def ask(email):
        response = Client().post("/password/reset/", {"email": email}, follow=True)
        password_reset._mail_thread.submit(int).result()
        return response.status_code, [str(message) for message in response.context["messages"]]

    assert ask("ME@example.test") == ask("nobody@example.test")
    (mail,) = mailoutbox
    link = re.search(r"https://films.example(/password/\S+)", mail.body)[1]
    assert mail.to == ["me@example.test"] and "Save and log in" in Client().get(link, follow=True).text
    assert [ask("nobody@example.test")[0] for _ in range(3)] == [200, 200, 429]


def test_with_no_mail_server_an_admin_gives_the_link(rater, admin_client):
    assert "Ask an admin" in Client().get("/password/reset/").text
    page = admin_client.post(
        "/admin/survey/user/", {"action": "password_links", "_selected_action": rater.pk}
    )
    assert (
        "Save and log in" in Client().get(re.search(r"/password/set/[^<]+", page.text)[0], follow=True).text
    )


def test_logs_hold_no_set_password_link(rater):
    link = accounts.set_password_link(rater)
    record = logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": (link,)})
    line = logging.getLogger().handlers[0].format(record)
    assert "/password/set/…" in line and link.split("/")[-2] not in line


def test_email_and_password_change_only_with_the_password(visitor, rater):
    other = Client()
    other.force_login(rater)
    email = {"form": "email", "email": "new@example.test"}
    assert "not your password" in visitor.post("/account/", email | {"password": "no"}).text
    assert User.objects.get().email == ""
    visitor.post("/account/", email | {"password": PASSWORD})
    new = dict.fromkeys(["new_password1", "new_password2"], "another long one")
    visitor.post("/account/", {"form": "password", "old_password": PASSWORD} | new)
    rater.refresh_from_db()
    assert rater.email == "new@example.test" and rater.check_password("another long one")
    assert (visitor.get("/account/").status_code, other.get("/account/").status_code) == (200, 302)


def test_a_public_name_replaces_the_pseudonym_until_it_is_cleared(visitor, rater):
    page = visitor.post("/account/", {"form": "name", "public_name": "Ann"}, follow=True)
    assert f"<strong>{rater.pseudonym}</strong>" in page.text and "once you share" in page.text
    privacy.set_sharing(rater, True)
    for name, shown in ((" Ann  B ", "Ann B"), ("", rater.pseudonym)):
        page = visitor.post("/account/", {"form": "name", "public_name": name}, follow=True)
        assert f"<strong>{shown}</strong>" in page.text


def test_tokens_through_the_api(api, rater):
    assert api.post("/api/v1/tokens/", {"name": "x", "password": "no"}).status_code == 400
    secret = api.post("/api/v1/tokens/", {"name": "x", "password": PASSWORD}).json()["token"]
    listed = api.get("/api/v1/tokens/")
    assert secret not in listed.text and accounts.token_owner(secret) == rater
    api.delete(f"/api/v1/tokens/{listed.json()['results'][0]['id']}/")
    assert accounts.token_owner(secret) is None


def test_nobody_revokes_anothers_token(visitor, api):
    other = accounts.add_user("other")
    secret = accounts.issue_token(other)
    visitor.post(f"/account/tokens/{other.tokens.get().pk}/revoke/")
    assert api.delete(f"/api/v1/tokens/{other.tokens.get().pk}/").status_code == 404
    assert accounts.token_owner(secret) == other


def test_deleting_needs_the_password_and_spares_the_last_admin(visitor, api, rater):
    assert "not your password" in visitor.post("/account/delete/", {"password": "no"}).text
    User.objects.update(is_staff=True, is_superuser=True)
    assert "only admin" in api.post("/api/v1/account/delete/", {"password": PASSWORD}).text
    assert "The last admin" in visitor.post(f"/admin/survey/user/{rater.pk}/delete/", {"post": "yes"}).text
    heir = accounts.add_user("heir", admin=True)
    accounts.replace_password(heir, PASSWORD)
    assert visitor.post("/account/delete/", {"password": PASSWORD}).url == "/login/"
    assert list(User.objects.all()) == [heir]


@pytest.mark.parametrize("path", ["/account/", "/account/delete/", "/account/export/", "/password/reset/"])
def test_query_counts_are_constant(visitor, rater, films, path):
    def count():
        with CaptureQueriesContext(connection) as queries:
            assert visitor.get(path).status_code == 200
        return len(queries)

    before = count()
    for film in films.values():
        accounts.issue_token(rater)
        rater.ratings.create(item=film, stars=3)
    assert count() == before


def test_the_page_names_every_use_of_the_email_address(visitor):
    page = visitor.get("/account/").text
    assert "reset a forgotten password" in page and "send you reminders or invitations" in page
