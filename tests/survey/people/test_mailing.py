"""Against a real SMTP server on loopback, with TLS and a login."""

import re
import socket
import ssl

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.test import Client

from survey.models import Invitation, Job, User
from survey.services.operations import jobs
from survey.services.people import accounts, invitations, password_reset
from survey.services.people.contacts import Contact

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore:Session.login_data")]
NAMES, HANG_UP = ["ann", "bob", "cy"], "hang up"


class Postbox:
    """`answers[step, name]` replaces the usual reply. At MAIL, the key is the count of mails taken so far."""

    def __init__(self):
        self.answers, self.taken, self.texts = {}, [], []

    def answer(self, server, step, key):
        answer = self.answers.pop((step, key), None) or self.answers.get((step, "all"))
        if answer == HANG_UP:
            server.transport.abort()
        return answer

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        if not session.authenticated:
            return "530 5.7.0 Authentication required"
        return self.answer(server, "MAIL", len(self.taken)) or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.answer(server, "RCPT", address.split("@")[0]) or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        name = envelope.rcpt_tos[0].split("@")[0]
        if answer := self.answer(server, "DATA", name):
            return answer
        self.taken.append(name)
        self.texts.append(envelope.content.decode())
        return "250 OK"


@pytest.fixture
def postbox(request, settings, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        settings.EMAIL_HOST, settings.EMAIL_PORT = spare.getsockname()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "site", "secret"
    settings.EMAIL_USE_SSL = getattr(request, "param", "tls") == "ssl"
    settings.EMAIL_USE_TLS = not settings.EMAIL_USE_SSL
    starttls = {"tls_context": context, "require_starttls": True}
    server = Controller(
        Postbox(),
        settings.EMAIL_HOST,
        settings.EMAIL_PORT,
        server_hostname="mail.test",
        ready_timeout=30,
        authenticator=lambda *given: AuthResult(success=given[-1] == (b"site", b"secret"), handled=False),
        **({"ssl_context": context, "auth_require_tls": False} if settings.EMAIL_USE_SSL else starttls),
    )
    server.start()
    yield server.handler
    server.stop()


def run():
    """Run or retry the one job, and give its error."""
    job = Job.objects.get()
    jobs.retry(job)
    jobs.run(job.pk)
    job.refresh_from_db()
    assert job.status == ("failed" if job.error else "done")
    return job.error


def invite():
    invitations.invite([Contact(name, f"{name}@example.org") for name in NAMES], None)
    return run()


def states():
    return " ".join(Invitation.objects.order_by("name").values_list("mail", flat=True))


@pytest.mark.parametrize("postbox", ["tls", "ssl"], indirect=True)
def test_each_person_gets_a_link_that_works(postbox, client):
    assert (invite(), postbox.taken, states()) == ("", NAMES, "sent sent sent")
    assert client.get(re.search(r"/invitation/\S+", postbox.texts[0])[0]).status_code == 200


@pytest.mark.parametrize(
    ("step", "answer"),
    [
        ("DATA", "554 5.7.1 Message rejected as spam"),
        ("RCPT", "550 5.1.1 <bob@example.org>: User unknown in relay recipient table"),
        ("RCPT", "550 no such user as <relay@example.org>"),
    ],
)
def test_one_refusal_holds_up_nobody_else(postbox, step, answer):
    postbox.answers[step, "bob"] = answer
    assert (invite(), postbox.taken, states()) == ("", ["ann", "cy"], "sent refused sent")


@pytest.mark.parametrize(
    ("step", "key", "answer"),
    [
        ("MAIL", 1, HANG_UP),
        ("RCPT", "bob", HANG_UP),
        ("MAIL", 1, "421 4.7.0 Too many"),
        ("RCPT", "ann", HANG_UP),
    ],
)
def test_a_hang_up_between_messages_loses_none(postbox, step, key, answer):
    postbox.answers[step, key] = answer
    assert (invite(), postbox.taken, states()) == ("", NAMES, "sent sent sent")


@pytest.mark.parametrize(
    ("step", "key", "answer", "cause", "left"),
    [
        ("RCPT", "all", "554 5.7.1 Relay access denied", "not relay", "waiting waiting waiting"),
        ("RCPT", "all", "550 relay not permitted", "not relay", "waiting waiting waiting"),
        ("RCPT", "bob", "554 5.7.1 Relay access denied", "554 5.7.1", "sent waiting sent"),
        ("MAIL", "all", "553 5.7.1 Not your address", "TAGREC_EMAIL_FROM", "waiting waiting waiting"),
        ("MAIL", "all", HANG_UP, "hung up", "waiting waiting waiting"),
        ("DATA", "bob", "451 4.3.0 Later", "451 4.3.0", "sent waiting sent"),
        (
            "DATA",
            "all",
            "554 Not verified: /invitation/abc/",
            r"every message \(554\)",
            "refused refused refused",
        ),
    ],
)
def test_the_sites_trouble_fails_the_job_and_a_retry_mails_each_once(postbox, step, key, answer, cause, left):
    postbox.answers[step, key] = answer
    assert re.search(cause, error := invite()) and "/invitation/" not in error
    assert states() == left
    postbox.answers.clear()
    assert (run(), sorted(postbox.taken), states()) == ("", NAMES, "sent sent sent")


def test_a_mail_that_may_have_gone_is_not_sent_again(postbox):
    postbox.answers["DATA", "bob"] = HANG_UP
    assert "may not have been sent" in invite()
    assert (run(), postbox.taken, states()) == ("", ["ann", "cy"], "sent unsure sent")


def test_a_wrong_login_or_certificate_is_named(postbox, settings, monkeypatch):
    settings.EMAIL_HOST_PASSWORD = "wrong"
    assert "refused the login" in invite()
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate is not trusted" in run()
    assert (postbox.taken, states()) == ([], "waiting waiting waiting")


def test_only_those_who_got_a_reminder_count_as_reminded(postbox):
    people = [accounts.add_user(name, email=f"{name}@example.org").pk for name in NAMES]
    jobs.start("mail_reminders", None, {"users": people})
    postbox.answers = {("DATA", "ann"): "554 No", ("RCPT", "bob"): "450 4.2.0 Greylisted"}
    assert "450 4.2.0" in run()
    assert User.objects.exclude(reminded=None).get().username == "cy"
    assert (run(), postbox.taken) == ("", ["cy", "ann", "bob"])


def test_admins_see_a_reset_mail_that_failed_and_can_retry_it(transactional_db, postbox, admin_client):
    def ask():
        assert Client().post("/password/reset/", {"email": "ann@example.org"}).status_code == 302
        password_reset._mail_thread.submit(int).result()

    accounts.add_user("ann", email="ann@example.org")
    postbox.answers["RCPT", "all"] = "554 5.7.1 Relay access denied"
    ask()
    ask()
    page = admin_client.get("/admin/").text
    assert "1 failed job" in page and "password reset" in page and "554 5.7.1" in page
    postbox.answers.clear()
    assert (run(), postbox.taken) == ("", ["ann"])
    assert (
        "Save and log in" in Client().get(re.search(r"/password/\S+", postbox.texts[0])[0], follow=True).text
    )
    ask()
    assert not Job.objects.exists()
