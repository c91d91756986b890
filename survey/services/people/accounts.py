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
from survey.models import ApiToken, User
from survey.services.people import roles, throttle, usernames
from survey.services.people.erasure import erase

LONGEST_NAME, MOST_TOKENS = 60, 50


@transaction.atomic
def add_user(name: str, *, admin: bool = False, editor: bool = False, email: str = "") -> User:
    """An account with no password yet."""
    user = User(username=User.normalize_username(name), email=email, is_staff=admin, is_superuser=admin)
    user.set_unusable_password()
    try:
        user.full_clean(validate_unique=False)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    usernames.check_free(user.username)
    user.save()
    if editor and not admin:
        roles.set_role(user, roles.Role.EDITOR)
    return user


@transaction.atomic
def sign_up(name: str, hashed_password: str, email: str = "", shares_ratings: bool = False) -> User:
    """A rater's account. The caller has decided that this person may have one."""
    user = add_user(name, email=email)
    user.password, user.shares_ratings = hashed_password, shares_ratings  # no ratings yet, so no rebuild
    user.save(update_fields=["password", "shares_ratings"])
    return user


def named(name: str) -> User | None:
    """The account or imported rater that a typed name means."""
    names = usernames.matching(name)
    return User.objects.filter(username=names[0] if len(names) == 1 else name).first()


def find_account(name: str) -> User:
    names = usernames.matching(name)
    if not names:
        raise InputError(_("There is no account named %(name)s.") % {"name": name})
    if len(names) > 1:
        raise InputError(_("Which account do you mean: %(names)s?") % {"names": ", ".join(names)})
    return User.objects.get(username=names[0])


@transaction.atomic
def replace_password(user: User, password: str | None, *, keep_tokens: bool = False) -> None:
    """None disables it. API tokens end with the old password, since whoever knew it could make them."""
    if password is None:
        roles.keep_an_admin(User.objects.filter(pk=user.pk))
    if user.has_usable_password() and not keep_tokens:
        user.tokens.all().delete()
    user.set_password(password)
    user.save(update_fields=["password"])


def set_password_link(user: User) -> str:
    """It works once, for three days."""
    _check_active(user)
    identity = urlsafe_base64_encode(str(user.pk).encode())
    return settings.SITE_URL + reverse(
        "set-password", args=[identity, default_token_generator.make_token(user)]
    )


def issue_token(user: User, name: str = "") -> str:
    """A new API token. It cannot be shown again."""
    _check_active(user)
    if user.tokens.count() >= MOST_TOKENS:
        raise InputError(_("An account can have %(most)d tokens. Revoke one first.") % {"most": MOST_TOKENS})
    secret = secrets.token_hex(20)
    ApiToken.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret


def revoke_token(token: ApiToken) -> None:
    token.delete()  # revocations.py records it, so that no restore brings it back


def token_owner(secret: str) -> User | None:
    try:
        return User.objects.get(tokens__digest=digest_of(secret), is_active=True)
    except User.DoesNotExist:
        return None


def confirm_password(user: User, password: str) -> None:
    """Throttled by account: only someone who is logged in as them can use up these tries."""
    client = throttle.Client(str(user.pk))
    throttle.CONFIRM.count(client)
    if not user.check_password(password):
        raise InputError(_("That is not your password."))
    throttle.CONFIRM.forgive(client)


def choose_public_name(user: User, name: str) -> None:
    """An empty name brings back the pseudonym."""
    name = " ".join(name.split())
    if not name.replace("\u200c", "").replace("\u200d", "").isprintable():  # some scripts need joiners
        raise InputError(_("A name cannot hold control characters."))
    user.public_name = name
    user.save(update_fields=["public_name"])


def set_email(user: User, email: str) -> None:
    user.email = email
    user.save(update_fields=["email"])


def leave(user: User) -> None:
    remove(User.objects.filter(pk=user.pk))


@transaction.atomic
def remove(users: QuerySet[User]) -> None:
    roles.keep_an_admin(users)
    erase(users)


def _check_active(user: User) -> None:
    if not user.is_active:
        raise InputError(_("The account %(name)s is deactivated.") % {"name": user.username})


def digest_of(secret: str) -> str:
    # Tokens are long and random, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
