import logging
import re
import smtplib

import pytest
from django.core import mail
from django.core.mail.backends.locmem import EmailBackend
from django.test import Client, RequestFactory
from django.utils import timezone

from survey.models import Invitation, Job, User
from survey.services import accounts, invitations, jobs, throttle
from survey.services.contacts import Contact
from survey.views.signup import SignUpForm
from tagrec_site.logs import WithoutSecrets

pytestmark = pytest.mark.django_db
ACCOUNT = {"username": "ann", "password": "a long password"}
PEOPLE = [Contact(name, f"{name}@example.org") for name in ("ann", "bob", "cy")]


def test_a_link_survives_looks_works_once_and_leads_on(client):
    (made,) = invitations.invite([Contact("Ann")], None, next_url="/films/")
    assert [Client().get(made.link).status_code for _ in range(2)] == [200, 200]
    assert client.post(made.link, ACCOUNT).url == "/films/"
    assert client.get("/account/").status_code == 200
    assert Client().post(made.link, ACCOUNT | {"username": "bob"}).status_code == 404
    assert User.objects.get().check_password(ACCOUNT["password"])


def test_the_slower_of_two_tabs_gets_no_account(client):
    (made,) = invitations.invite([Contact("Ann")], None)
    slower = SignUpForm(RequestFactory().post("/"), ACCOUNT | {"username": "bob"}, made)
    assert slower.is_valid()
    client.post(made.link, ACCOUNT)
    assert slower.join() is None
    assert User.objects.get().username == "ann"


def test_a_member_accepts_with_their_own_account(client, rater):
    (made,) = invitations.invite([Contact("Ann")], None, next_url="/films/")
    client.force_login(rater)
    assert client.post(made.link).url == "/films/"
    assert Invitation.objects.get().user == rater


def test_expired_revoked_and_replaced_links_stop(client, rater):
    made = invitations.invite(PEOPLE, None)
    rows = [Invitation.objects.filter(pk=invitation.pk) for invitation in made]
    rows[0].update(expires=timezone.now())
    invitations.revoke(rows[1])
    (new,) = invitations.reissue(rows[2], rater)
    assert [client.get(row.link).status_code for row in (*made, new)] == [404, 404, 404, 200]


def test_tokens_are_in_no_table_or_log(settings):
    settings.EMAIL_HOST = "localhost"
    (made,) = invitations.invite(PEOPLE[:1], None)
    token = made.link.split("/")[-2]
    assert token not in str([*Invitation.objects.values(), *Job.objects.values()])
    line = f"Error: /invitation/{token}/ /login/?next=%2Finvitation%2F{token}%2F"
    assert token not in WithoutSecrets().format(logging.makeLogRecord({"msg": line}))


@pytest.mark.parametrize(
    ("error", "mailed", "state"),
    [
        (smtplib.SMTPDataError(451, b"later"), "ann bob cy", "sent"),
        (smtplib.SMTPServerDisconnected(), "ann cy", "unsure"),
        (smtplib.SMTPRecipientsRefused({"bob@example.org": (550, b"unknown")}), "ann cy", "refused"),
    ],
)
def test_a_retry_mails_nobody_twice(settings, monkeypatch, client, error, mailed, state):
    settings.EMAIL_HOST, send, errors = "localhost", EmailBackend.send_messages, [error]

    def fail_once(backend, messages):
        if messages[0].to == ["bob@example.org"] and errors:
            raise errors.pop()
        return send(backend, messages)

    monkeypatch.setattr(EmailBackend, "send_messages", fail_once)
    invitations.invite(PEOPLE, None)
    assert invitations.invite(PEOPLE, None) == []
    job = Job.objects.get()
    jobs.run(job.pk)
    jobs.retry(job)
    jobs.run(job.pk)
    assert [message.to[0].split("@")[0] for message in mail.outbox] == mailed.split()
    assert Invitation.objects.get(name="bob").mail == state
    assert client.get(re.search(r"/invitation/\S+", mail.outbox[0].body)[0]).status_code == 200


def test_erasing_someone_removes_invitations_to_them():
    invitations.invite(PEOPLE[:2], None)
    accounts.leave(accounts.add_user("ann", email="Ann@example.org"))
    assert Invitation.objects.get().name == "bob"


def test_sign_up_is_closed_until_opened_and_then_throttled(client, settings, monkeypatch):
    assert client.post("/signup/", ACCOUNT).status_code == 404
    settings.OPEN_SIGNUP = True
    monkeypatch.setattr(throttle, "SIGNUP", throttle.Limit("signup", 2, 2))
    assert "/signup/" in client.get("/login/").text
    assert client.post("/signup/", ACCOUNT | {"next": "//example.org"}).url == "/"
    assert "already an account" in Client().post("/signup/", ACCOUNT | {"username": "ANN"}).text
    assert Client().post("/signup/", ACCOUNT | {"username": "bob"}).status_code == 429
