"""Handing mail to the SMTP server, and telling from its answer what became of each message."""

import re
import smtplib
import ssl
from collections import Counter
from contextlib import suppress
from traceback import walk_tb
from typing import Self

from django.conf import settings
from django.core.mail import get_connection, send_mail
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Invitation

Mail = Invitation.Mail
CLOSING, NEEDS_LOGIN = 421, 530
_STATUS = re.compile(rb"\b[45]\.\d{1,3}\.\d{1,3}\b(?!\.\d)")  # RFC 3463: class.subject.detail
_BAD_RECIPIENT = re.compile(rb"5\.(1\.(?![78]$)|2\.)")  # 5.1.7 and 5.1.8 are about the sender
_BAD_SENDER = re.compile(rb"(?i)\b5\.7\.|\b5\.1\.[78]\b|\b(relay|sender\b|authenticat)")


class MailServer:
    """One connection for a batch of `size` mails. Leaving it raises InputError if an admin must act.

    Errors give the server's codes but not its words, which may quote a link or an address.
    """

    def __init__(self, size: int) -> None:
        if not settings.EMAIL_HOST:
            raise InputError(_("No mail server is set. Set TAGREC_EMAIL_URL."))
        self.outcomes = Counter[str]()
        self.has_failed = False  # so that the next mail would fare no better
        self._size, self._connection = size, get_connection()
        self._causes: dict[Mail, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *rest: object) -> None:
        self._hang_up()
        cause = self._causes.get(Mail.UNSURE) or self._causes.get(Mail.WAITING)
        if self.outcomes[Mail.REFUSED] == self._size:  # then the fault may well be the site's
            cause = self._causes.get(Mail.REFUSED)
        if cause and kind is None:
            raise InputError(f"{cause} {_('A retry mails nobody twice.')}")

    def send(self, subject: str, body: str, address: str) -> Mail:
        """WAITING means that it surely did not go, but still may."""
        for _attempt in range(2):  # servers hang up after so many mails or seconds
            outcome, cause, self.has_failed = self._try(subject, body, address)
            if not self.has_failed or outcome != Mail.WAITING:
                break
            self._hang_up()
        self.outcomes[outcome] += 1
        self._causes[outcome] = cause
        return outcome

    def _try(self, subject: str, body: str, address: str) -> tuple[Mail, str, bool]:
        """What became of the mail, why, and whether the connection is of no more use."""
        try:
            self._connection.open()
        except (OSError, ValueError) as error:
            return Mail.WAITING, _why_not_connected(error), True
        try:
            send_mail(subject, body, None, [address], connection=self._connection)
        except ValueError:
            return Mail.REFUSED, _("An address, or TAGREC_EMAIL_FROM, cannot be written in a mail."), False
        except smtplib.SMTPRecipientsRefused as error:
            (code, words), *_others = error.recipients.values()
            return _refusal(code, words, for_sender=_is_about_the_sender(code, words))
        except smtplib.SMTPDataError as error:
            return _refusal(error.smtp_code, error.smtp_error, for_sender=False)
        except smtplib.SMTPResponseException as error:
            return *_refusal(error.smtp_code, error.smtp_error, for_sender=True)[:2], True
        except OSError as error:
            if _came_before_the_text(error):
                return Mail.WAITING, _("The mail server hung up or did not answer."), True
            return Mail.UNSURE, _("The connection broke during one mail, which may not have been sent."), True
        return Mail.SENT, "", False

    def _hang_up(self) -> None:
        with suppress(OSError):
            self._connection.close()


def _refusal(code: int, words: bytes | str, *, for_sender: bool) -> tuple[Mail, str, bool]:
    status = _STATUS.search(words) if isinstance(words, bytes) else None
    answer = f"{code} {status[0].decode()}" if status else code
    if code < 500:
        return Mail.WAITING, _("The mail server put mail off until later (%s).") % answer, code == CLOSING
    if for_sender:
        cause = _(
            "The mail server will not relay some of this site's mail (%s). "
            "Check the login in TAGREC_EMAIL_URL, and TAGREC_EMAIL_FROM."
        )
        return Mail.WAITING, cause % answer, False
    return Mail.REFUSED, _("The mail server refused every message (%s).") % answer, False


def _is_about_the_sender(code: int, words: bytes) -> bool:
    """Servers refuse a site at the point where it names a recipient, and not all give a status."""
    words = re.sub(rb"\S*@\S*", b"", words)
    if (status := _STATUS.search(words)) and _BAD_RECIPIENT.match(status[0]):
        return False
    return code == NEEDS_LOGIN or bool(_BAD_SENDER.search(words))


def _came_before_the_text(error: OSError) -> bool:
    """smtplib raises the same error at every step, so only the traceback tells which one failed."""
    steps = {
        step.__code__ for step in (smtplib.SMTP.ehlo_or_helo_if_needed, smtplib.SMTP.mail, smtplib.SMTP.rcpt)
    }
    return any(frame.f_code in steps for frame, _line in walk_tb(error.__traceback__))


def _why_not_connected(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return _("The mail server refused the login in TAGREC_EMAIL_URL (%d).") % error.smtp_code
    if isinstance(error, ssl.SSLCertVerificationError):
        return _("The mail server's certificate is not trusted: %s.") % error.verify_message.rstrip(".")
    return _("Connecting to the mail server failed (%s). Check TAGREC_EMAIL_URL.") % type(error).__name__
