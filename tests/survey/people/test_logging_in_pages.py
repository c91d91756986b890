"""Names, lock-outs, and what a new password ends."""

import time
from concurrent.futures import ThreadPoolExecutor
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.test import Client

from recommender.errors import InputError
from survey.models import User
from survey.services.people import accounts, roles, throttle

pytestmark = pytest.mark.django_db
PASSWORD, USERS = "a long password", "/admin/survey/user/"
NEW = dict.fromkeys(["new_password1", "new_password2", "password1", "password2"], "another long one")


def log_in(name, password=PASSWORD, via="", **meta):
    headers = {"X-Forwarded-For": via} if via else {}
    return Client(headers=headers).post("/login/", {"username": name, "password": password}, **meta)


def who(name, password=PASSWORD):
    return log_in(name, password).wsgi_request.user.username


def use(link):
    client = Client()
    return client.post(client.get(link).url, NEW)


def password_link(name):
    call_command("password_link", name, stdout=(printed := StringIO()))
    return printed.getvalue().split()[-1]


@pytest.mark.parametrize(("name", "typed"), [("ann", "ANN"), ("Zoë", "ZOE\u0308"), ("Straße", "STRASSE")])
def test_case_matters_nowhere(admin_client, rater, name, typed):
    user = User.objects.create_user(name, password=PASSWORD)
    assert who(typed) == name and accounts.find_account(typed) == accounts.named(typed) == user
    for page in (
        admin_client.post(f"{USERS}add/", {"username": typed} | NEW),
        admin_client.post(f"{USERS}{rater.pk}/change/", {"username": typed, "role": "rater"}),
        admin_client.post("/api/v1/staff/users/", {"username": typed}),
    ):
        assert "already an account" in page.text
    admin_client.post(f"{USERS}{user.pk}/change/", {"username": name.swapcase(), "role": "rater"})
    assert User.objects.get(pk=user.pk).username == name.swapcase()


def test_two_spellings_sent_together_make_one_account(transactional_db):
    def add(name):
        try:
            with transaction.atomic():
                accounts.add_user(name)
                time.sleep(0.2)  # while the other looks for the name
        except InputError:
            pass
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        list(pool.map(add, ["ann", "ANN"]))
    assert User.objects.count() == 1


def test_older_accounts_that_differ_by_case_both_work(admin_client):
    User.objects.create_user("ann", password=PASSWORD)
    twin = User.objects.create_user("ANN", password="the other's own")
    assert [who("ann"), who("ANN", "the other's own"), who("ANN")] == ["ann", "ANN", ""]
    assert accounts.find_account("ANN") == twin
    with pytest.raises(CommandError, match="ANN, ann"):
        password_link("Ann")
    form = {"username": "ANN", "role": "editor", "is_active": "on"}
    assert admin_client.post(f"{USERS}{twin.pk}/change/", form).status_code == 302
    for _ in range(throttle.LOGIN.per_name):
        log_in("ann", "a guess")
    assert who("ANN", "the other's own") and not who("ann")  # one's login does not clear the other's count


def test_a_stranger_behind_an_undeclared_proxy_locks_out_only_themselves(rater):
    log_in("rater", "a typo", via="203.0.113.1")
    for forged in range(throttle.LOGIN.per_name):
        assert log_in("rater", "a guess", via=f"192.0.2.{forged}, 203.0.113.9").status_code == 200
    assert log_in("rater", via="203.0.113.1").status_code == 302
    refusal = log_in("rater", via="203.0.113.9")
    assert refusal.status_code == 429 and "TAGREC_PROXIES" in refusal.text


@pytest.mark.parametrize(("peer", "most"), [("127.0.0.1", 31), ("::1", 31), ("100.128.0.1", 10)])
def test_making_up_forwarded_addresses_gains_few_guesses(rater, peer, most):
    answers = [log_in("rater", "no", f"192.0.2.{n // 10}", REMOTE_ADDR=peer).status_code for n in range(50)]
    assert answers.count(200) == most


def test_with_no_way_to_tell_them_apart_the_page_says_why_and_a_link_lets_the_owner_in(rater):
    for _ in range(throttle.LOGIN.per_name):
        log_in("rater", "a guess")
    page = log_in("rater").text
    assert "may have been someone else" in page and "TAGREC_PROXIES" in page and "new password" in page
    assert use(password_link("rater")).wsgi_request.user == rater


def test_sign_up_tells_an_undeclared_proxys_visitors_apart_too(settings, monkeypatch):
    settings.OPEN_SIGNUP = True
    monkeypatch.setattr(throttle, "SIGNUP", throttle.Limit("signup", 3, 3))

    def sign_up(number, via):
        form = {"username": f"u{number}", "password": PASSWORD}
        return Client().post("/signup/", form, headers={"X-Forwarded-For": via}).status_code

    assert [sign_up(n, f"192.0.2.{n // 4}") for n in range(5)] == [302, 302, 302, 429, 302]


def test_the_dashboard_names_an_undeclared_proxy(admin_client):
    assert "TAGREC_PROXIES" not in admin_client.get("/admin/").text
    assert "TAGREC_PROXIES" in admin_client.get("/admin/", headers={"X-Forwarded-For": "192.0.2.1"}).text


@pytest.mark.parametrize("way", ["link", "admin", "disabled", "account"])
def test_a_replaced_password_takes_the_tokens_with_it(admin_client, visitor, rater, way):
    secret = accounts.issue_token(rater)
    if way == "link":
        use(password_link("RATER"))
    elif way == "account":
        assert 'id="password_revoke_tokens" checked' in visitor.get("/account/").text
        visitor.post("/account/", {"form": "password", "old_password": PASSWORD, "revoke_tokens": "on"} | NEW)
    else:
        form = NEW if way == "admin" else {"usable_password": "false", "unset-password": "1"}
        admin_client.post(f"{USERS}{rater.pk}/password/", form)
    assert not who("rater") and accounts.token_owner(secret) is None


def test_a_first_password_keeps_the_tokens_and_so_may_a_change(client):
    secret = accounts.issue_token(user := accounts.add_user("ann"))
    use(password_link("ann"))
    assert client.login(username="ann", password=NEW["password1"])
    again = dict.fromkeys(["new_password1", "new_password2"], PASSWORD)
    client.post("/account/", {"form": "password", "old_password": NEW["password1"]} | again)
    assert who("ann") and accounts.token_owner(secret) == user


def test_a_deactivated_account_gets_no_link_and_its_old_one_stops(client, rater):
    link = password_link("rater")
    roles.set_active(User.objects.all(), False)
    assert "no longer works" in client.get(link, follow=True).text
    with pytest.raises(CommandError, match="deactivated"):
        password_link("rater")
