import hashlib
import secrets
from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import ApiToken, User
from survey.services import roles, throttle
from survey.services.erasure import erase

LONGEST_NAME, MOST_TOKENS = 60, 50


@transaction.atomic
def add_user(name: str, *, admin: bool = False, editor: bool = False, email: str = "") -> User:
    """An account with no password yet."""
    user = User(username=name, email=email, is_staff=admin, is_superuser=admin)
    user.set_unusable_password()
    try:
        user.full_clean(validate_unique=False)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    taken = InputError(_("There is already an account named %(name)s.") % {"name": name})
    if User.objects.filter(username__iexact=user.username).exists():
        raise taken
    try:
        user.save()
    except IntegrityError:
        raise taken from None
    if editor and not admin:
        roles.set_role(user, roles.Role.EDITOR)
    return user


@transaction.atomic
def sign_up(name: str, hashed_password: str, email: str = "") -> User:
    """A rater's account. The caller has decided that this person may have one."""
    user = add_user(name, email=email)
    user.password = hashed_password
    user.save(update_fields=["password"])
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
    if user.tokens.count() >= MOST_TOKENS:
        raise InputError(_("An account can have %(most)d tokens. Revoke one first.") % {"most": MOST_TOKENS})
    secret = secrets.token_hex(20)
    ApiToken.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def token_owner(secret: str) -> User | None:
    try:
        return User.objects.get(tokens__digest=_digest(secret), is_active=True)
    except User.DoesNotExist:
        return None


def confirm_password(user: User, password: str) -> None:
    """Throttled by account: only someone who is logged in as them can use up these tries."""
    throttle.CONFIRM.count(str(user.pk), "")
    if not user.check_password(password):
        raise InputError(_("That is not your password."))
    throttle.CONFIRM.forgive(str(user.pk), "")


def choose_public_name(user: User, name: str) -> None:
    """An empty name brings back the pseudonym."""
    name = " ".join(name.split())
    if not name.replace("\u200c", "").replace("\u200d", "").isprintable():  # some scripts need joiners
        raise InputError(_("A name cannot hold control characters."))
    user.public_name = name
    user.save(update_fields=["public_name"])


def are_the_last_admins(users: Iterable[User]) -> bool:
    admins = set(roles.admins().values_list("pk", flat=True))
    return bool(admins) and admins <= {user.pk for user in users}


@transaction.atomic
def leave(user: User) -> None:
    leaving = User.objects.filter(pk=user.pk)
    roles.keep_an_admin(leaving)
    erase(leaving)


def _digest(secret: str) -> str:
    # Tokens are long and random, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
