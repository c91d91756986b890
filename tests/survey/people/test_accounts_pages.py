import pytest
from django.template.loader import render_to_string
from django.test import Client

from survey.services.people import accounts

LOGIN = {"username": "rater", "password": "a long password"}


@pytest.mark.parametrize("path", ["/", "/films/", "/films/1/rate/", "/model/", "/recommendations/"])
def test_strangers_are_sent_to_log_in(client, db, path):
    assert client.get(path).url == f"/login/?next={path}"


@pytest.mark.parametrize(("ticked", "age"), [({}, ""), ({"remember": "on"}, 30 * 24 * 3600)])
def test_only_remember_me_outlives_the_browser(client, rater, ticked, age):
    assert client.post("/login/", LOGIN | ticked).cookies["sessionid"]["max-age"] == age


def test_a_wrong_password_is_reported(client, rater):
    assert "correct username and password" in client.post("/login/", LOGIN | {"password": "no"}).text


def test_the_login_page_says_how_to_add_the_first_admin(client, db):
    assert "tagrec add_user NAME --admin" in client.get("/login/").text
    boss = accounts.add_user("boss", admin=True)
    assert "tagrec password_link NAME" in client.get("/login/").text
    accounts.replace_password(boss, "a long password")
    assert " NAME" not in client.get("/login/").text


def test_a_password_link_logs_in_and_works_once(client, db):
    link = accounts.set_password_link(accounts.add_user("newcomer"))
    form = client.get(link).url
    assert "too short" in client.post(form, {"new_password1": "x", "new_password2": "x"}).text
    chosen = dict.fromkeys(["new_password1", "new_password2"], "a long password")
    assert client.post(form, chosen, follow=True).context["user"].username == "newcomer"
    assert "no longer works" in Client().get(link, follow=True).text


def test_logging_out_ends_the_session(visitor):
    assert visitor.post("/logout/").url == "/login/"
    assert visitor.get("/films/").status_code == 302


def test_error_pages_say_what_happened(client, db):
    assert "There is no such page" in client.get("/nowhere/").text
    assert "That form has expired" in Client(enforce_csrf_checks=True).post("/login/", LOGIN).text
    assert "went wrong" in render_to_string("500.html")
    assert "not open to you" in render_to_string("403.html")
