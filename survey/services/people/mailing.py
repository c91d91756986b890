"""Mailing invitations and reminders. Each is marked before it is sent, so a retry mails nobody twice."""

from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _

from recommender.progress import Progress
from survey.models import Invitation, Job, User
from survey.services.people import invitations
from survey.services.people.mail_server import Mail, MailServer


def send_invitations(job: Job, progress: Progress) -> dict[str, int]:
    return _send_each(job.arguments["invitations"], _send_invitation, _("Mailing invitations"), progress)


def send_reminders(job: Job, progress: Progress) -> dict[str, int]:
    return _send_each(job.arguments["users"], partial(_send_reminder, job), _("Mailing reminders"), progress)


def reminder_text(user: User, ratings: int) -> str:
    facts = {"name": user.username, "ratings": ratings, "site": settings.SITE_URL}
    return render_to_string("people/reminder_email.txt", facts | {"reset": reverse("reset-password")}).strip()


def _send_each(
    ids: list[int], send: Callable[[int, MailServer], None], step: str, progress: Progress
) -> dict[str, int]:
    with MailServer(len(ids)) as server:
        for done, pk in enumerate(ids):
            progress(step, done, len(ids))
            send(pk, server)
            if server.has_failed:
                break
    return dict(server.outcomes)


def _send_invitation(pk: int, server: MailServer) -> None:
    if (invitation := Invitation.objects.filter(pk=pk).first()) is None:
        return
    row, token = Invitation.objects.filter(pk=pk, seed=invitation.seed), invitations.token_of(invitation)
    unsent = row.usable().filter(mail__in=[Mail.WAITING, Mail.REFUSED])
    # The digest again, in case the secret key has changed since.
    if unsent.update(mail=Mail.UNSURE, digest=invitations.digest_of(token)):
        facts = {"invitation": invitation, "link": invitations.link_to(token), "site": settings.SITE_URL}
        body = render_to_string("people/invitation_email.txt", facts)
        row.update(mail=server.send(_("You are invited to rate films"), body, invitation.email))


def _send_reminder(job: Job, pk: int, server: MailServer) -> None:
    row = User.objects.filter(pk=pk, is_active=True).exclude(email="")
    if (user := row.first()) and row.exclude(reminded__gte=job.created).update(reminded=job.created):
        body = reminder_text(user, user.ratings.count())
        if server.send(_("Your films are waiting"), body, user.email) in (Mail.WAITING, Mail.REFUSED):
            row.update(reminded=user.reminded)
