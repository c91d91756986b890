"""Emailing set-password links."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor

from django.conf import settings
from django.core.mail import send_mail
from django.db import connection
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from survey.models import User
from survey.services import accounts, throttle

logger = logging.getLogger(__name__)
_postman = ThreadPoolExecutor(1, "mail")


def request_link(email: str, client: throttle.Client) -> Future[None]:
    """Looked up and sent aside, so that neither a delay nor an error shows whether the address is known."""
    throttle.RESET.count(client, email.casefold())
    return _postman.submit(_send_links, email)


def _send_links(email: str) -> None:
    try:
        for user in list(User.objects.filter(email__iexact=email, is_active=True, source=None)):
            facts = {
                "name": user.username,
                "link": accounts.set_password_link(user),
                "site": settings.SITE_URL,
            }
            body = render_to_string("account/reset_email.txt", facts)
            send_mail(_("Choose a new tagrec password"), body, None, [user.email])
    except Exception as error:
        # Only the kind of error: a mail server's answer may quote the message.
        logger.error("A reset email was not sent (%s). Check TAGREC_EMAIL_URL.", type(error).__name__)
    finally:
        connection.close()
