"""Emailing set-password links."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor

from django.conf import settings
from django.db import connection
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from recommender.progress import Progress
from survey.models import Job, User
from survey.services.operations import jobs
from survey.services.people import accounts, throttle
from survey.services.people.mail_server import MailServer

KIND = "mail_password_reset"

logger = logging.getLogger(__name__)
_mail_thread = ThreadPoolExecutor(1, "mail")


def request_link(email: str, client: throttle.Client) -> Future[None]:
    """Looked up and sent aside, so that neither a delay nor an error shows whether the address is known."""
    throttle.RESET.count(client, email.casefold())
    return _mail_thread.submit(_send_links, email)


def run_job(job: Job, progress: Progress) -> dict[str, int]:
    with MailServer(1) as server:
        if (user := job.owner) and user.is_active and user.email:
            facts = {
                "name": user.username,
                "link": accounts.set_password_link(user),
                "site": settings.SITE_URL,
            }
            body = render_to_string("people/reset_email.txt", facts)
            server.send(_("Choose a new tagrec password"), body, user.email)
    return dict(server.outcomes)


def _send_links(email: str) -> None:
    """As jobs, so that admins see a failure and can retry it. Run here, so that no worker is needed."""
    try:
        for user in list(User.objects.filter(email__iexact=email, is_active=True, source=None)):
            own = user.jobs.filter(kind=KIND)
            own.filter(status=Job.Status.FAILED).delete()
            jobs.run(Job.objects.create(kind=KIND, owner=user).pk)
            own.filter(status=Job.Status.DONE).delete()
    except Exception:
        logger.exception("A reset email could not be queued.")
    finally:
        connection.close()
