"""Usernames match whatever their case. A database may hold older ones that differ only by it."""

from django.db import connection
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import User


def fold(name: str) -> str:
    return User.normalize_username(name).casefold()


def matching(name: str) -> list[str]:
    """The account with exactly that name, or else those that differ from it by case."""
    alike = _alike(name)
    return [name] if name in alike else alike


def check_free(name: str, own: str = "") -> None:
    """Call it in the transaction that takes the name. `own` is the name that the account has now."""
    if name == own:
        return
    if connection.vendor == "postgresql":  # SQLite already lets in one writer at a time
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [fold(name)])
    if set(_alike(name)) - {own}:
        raise InputError(_("There is already an account named %(name)s.") % {"name": name})


def _alike(name: str) -> list[str]:
    # In Python, because SQLite knows the case of ASCII letters only.
    names, folded = User.objects.filter(source=None).values_list("username", flat=True), fold(name)
    return sorted(other for other in names if fold(other) == folded)
