"""The link at which the owner of a new site makes the first admin.

It works only while the site has no account at all, so that it never opens anyone's data to whoever reads a
log. Its digest is a file, which every web process sees and no backup takes.
"""

import secrets
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.writers.output import replacing
from survey.models import User
from survey.services.operations.locks import exclusive
from survey.services.people import accounts, roles


def new_link() -> str:
    """Any earlier link stops working. It is empty if the site has accounts."""
    if _has_accounts():
        _file().unlink(missing_ok=True)
        return ""
    secret = secrets.token_hex(16)
    with replacing(_file()) as draft:
        draft.write_text(accounts.digest_of(secret))
    return settings.SITE_URL + reverse("setup-link", args=[secret])


def is_waiting() -> bool:
    """Whether there is a link that works."""
    return bool(_open_digest())


def is_open_to(digest: str) -> bool:
    return bool(digest) and secrets.compare_digest(digest, _open_digest())


def claim(digest: str, name: str, hashed_password: str, email: str, shares_ratings: bool) -> User:
    """Make the first admin, and use the link up. Of two who try together, one is refused."""
    with exclusive("setup"):
        with transaction.atomic():
            if not is_open_to(digest):
                raise InputError(_("This set-up link has just been used or replaced."))
            owner = accounts.sign_up(name, hashed_password, email, shares_ratings)
            roles.set_role(owner, roles.Role.ADMIN)
        _file().unlink(missing_ok=True)
    return owner


def _open_digest() -> str:
    with suppress(FileNotFoundError):
        digest = _file().read_text()
        return "" if _has_accounts() else digest
    return ""


def _has_accounts() -> bool:
    return User.objects.filter(source=None).exists()


def _file() -> Path:
    return settings.DATA_DIR / "setup-link"
