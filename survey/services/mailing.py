"""Mailing invitations and reminders. Each is marked before it is sent, so a retry mails nobody twice."""

import smtplib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.mail import get_connection, send_mail
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.progress import Progress
from survey.models import Invitation, Job, User
from survey.services import invitations

Mail = Invitation.Mail
Send = Callable[[str, str, str, Callable[[], object]], Mail]


def send_invitations(job: Job, progress: Progress) -> dict[str, int]:
    ids, outcomes = job.arguments["invitations"], Counter[str]()
    with _mail_server() as send:
        for done, pk in enumerate(ids):
            progress(_("Mailing invitations"), done, len(ids))
            if outcome := _send_invitation(pk, send):
                outcomes[outcome] += 1
    return dict(outcomes)


def send_reminders(job: Job, progress: Progress) -> dict[str, int]:
    ids, outcomes = job.arguments["users"], Counter[str]()
    with _mail_server() as send:
        for done, pk in enumerate(ids):
            progress(_("Mailing reminders"), done, len(ids))
            if outcome := _send_reminder(pk, job, send):
                outcomes[outcome] += 1
    return dict(outcomes)


def reminder_text(user: User, ratings: int) -> str:
    facts = {"name": user.username, "ratings": ratings, "site": settings.SITE_URL}
    return render_to_string(
        "account/reminder_email.txt", facts | {"reset": reverse("reset-password")}
    ).strip()


def _send_invitation(pk: int, send: Send) -> Mail | None:
    if (invitation := Invitation.objects.filter(pk=pk).first()) is None:
        return None
    row, token = Invitation.objects.filter(pk=pk, seed=invitation.seed), invitations.token_of(invitation)
    # The digest again, in case the secret key has changed since.
    if (
        not row.usable()
        .filter(mail=Mail.WAITING)
        .update(mail=Mail.UNSURE, digest=invitations.digest_of(token))
    ):
        return None
    facts = {"invitation": invitation, "link": invitations.link_to(token), "site": settings.SITE_URL}
    body = render_to_string("account/invitation_email.txt", facts)
    outcome = send(
        _("You are invited to rate films"), body, invitation.email, lambda: row.update(mail=Mail.WAITING)
    )
    row.update(mail=outcome)
    return outcome


def _send_reminder(pk: int, job: Job, send: Send) -> Mail | None:
    row = User.objects.filter(pk=pk, is_active=True).exclude(email="")
    if (user := row.first()) is None or not row.exclude(reminded__gte=job.created).update(
        reminded=job.created
    ):
        return None
    body = reminder_text(user, user.ratings.count())
    return send(_("Your films are waiting"), body, user.email, lambda: row.update(reminded=user.reminded))


@contextmanager
def _mail_server() -> Iterator[Send]:
    """Gives send(subject, body, address, unmark). It unmarks a mail that surely did not go but still may."""
    if not settings.EMAIL_HOST:
        raise InputError(_("No mail server is set. Set TAGREC_EMAIL_URL."))

    def send(subject: str, body: str, address: str, unmark: Callable[[], object]) -> Mail:
        try:
            send_mail(subject, body, None, [address], connection=connection)
        except ValueError:  # an address that cannot be written in a header
            return Mail.REFUSED
        except smtplib.SMTPRecipientsRefused as error:
            if all(code >= 500 for code, _words in error.recipients.values()):
                return Mail.REFUSED
            unmark()
            raise
        except smtplib.SMTPResponseException:
            unmark()
            raise
        return Mail.SENT

    try:
        with get_connection() as connection:
            yield send
    except OSError as error:
        # Only the kind of error: a mail server's answer may quote the message.
        cause = _("Mailing stopped (%(kind)s). Check TAGREC_EMAIL_URL, then retry: nobody is mailed twice.")
        raise InputError(cause % {"kind": type(error).__name__}) from None
