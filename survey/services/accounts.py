import hashlib
import secrets

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import ApiToken, Tagging, User
from survey.services import changes, tags


@transaction.atomic
def add_user(name: str, *, admin: bool = False, email: str = "") -> User:
    """An account with no password yet."""
    user = User(username=name, email=email, is_staff=admin, is_superuser=admin)
    user.set_unusable_password()
    try:
        user.full_clean(validate_unique=False)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    if User.objects.filter(username__iexact=user.username).exists():
        raise InputError(_("There is already an account named %(name)s.") % {"name": name})
    user.save()
    return user


def find_account(name: str) -> User:
    user = User.objects.filter(username=name, source=None).first()
    if user is None:
        raise InputError(_("There is no account named %(name)s.") % {"name": name})
    return user


def set_password_link(user: User) -> str:
    """It works once, for three days."""
    identity = urlsafe_base64_encode(str(user.pk).encode())
    return settings.SITE_URL + reverse(
        "set-password", args=[identity, default_token_generator.make_token(user)]
    )


def issue_token(user: User, name: str = "") -> str:
    """A new API token. It cannot be shown again."""
    if not user.is_active:
        raise InputError(_("The account %(name)s is deactivated.") % {"name": user.username})
    secret = secrets.token_hex(20)
    ApiToken.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def token_owner(secret: str) -> User | None:
    try:
        return User.objects.get(tokens__digest=_digest(secret), is_active=True)
    except User.DoesNotExist:
        return None


@transaction.atomic
def erase(users: QuerySet[User]) -> None:
    tags.forget(Tagging.objects.filter(user__in=users, imported=False))
    users.delete()
    changes.catalogue_changed()


def _digest(secret: str) -> str:
    # Tokens are long and random, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
