"""Recording what people take back. A row that is merely missing may have been lost, so a restore asks here.

Saving an account, and deleting a token, invitation or participant, are recorded without a call.
"""

import hashlib
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Model, QuerySet
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.utils import timezone

from survey.models import ApiToken, Invitation, Participant, Revocation, User

# Ids repeat on another site, and after a restore. An id with the microsecond of its making does not.
MADE_AT: dict[type[Model], str] = {
    User: "date_joined",
    ApiToken: "created",
    Invitation: "created",
    Participant: "consented",
}
# Of an account: what a restore leaves as it is, and what it never turns back on.
DETAILS = ("password", "email", "public_name")
GRANTS = ("is_active", "is_staff", "is_superuser", "shares_ratings")


def accounts_erased(users: QuerySet[User]) -> None:
    """Call it before deleting them. Imported raters are data, which a restore does bring back."""
    _record(deletion_of(user) for user in users.filter(source=None))


def accounts_changed(users: Iterable[User]) -> None:
    """Call it when an UPDATE changes any of their DETAILS or GRANTS."""
    _record(map(change_of, users))


def links_closed(secrets: Iterable[str]) -> None:
    """Call it with the digests of invitations, or the secret of a study, that stop working."""
    _record(map(closing_of, filter(None, secrets)))


def deletion_of(row: Model) -> str:
    return _digest("deleted", _identity(row))


def change_of(user: User) -> str:
    return _digest("changed", _identity(user))


def closing_of(secret: str) -> str:
    return _digest("closed", secret)


def store(revocations: Iterable[Revocation]) -> None:
    Revocation.objects.bulk_create(
        revocations, update_conflicts=True, unique_fields=["digest"], update_fields=["made"]
    )


def _record(digests: Iterable[str]) -> None:
    store(Revocation(digest=digest, made=timezone.now()) for digest in set(digests))


def _identity(row: Model) -> str:
    made = getattr(row, MADE_AT[row._meta.concrete_model or type(row)])
    return f"{row._meta.db_table} {row.pk} {made.timestamp():.6f}"


def _digest(event: str, subject: str) -> str:
    return hashlib.sha256(f"{event} {subject}".encode()).hexdigest()


@receiver(post_save, sender=User)
def _on_saved_account(instance: User, created: bool, update_fields: Collection[str] | None, **_: Any) -> None:
    if not created and (update_fields is None or {*DETAILS, *GRANTS} & set(update_fields)):
        accounts_changed([instance])


@receiver(post_delete, sender=ApiToken)
@receiver(post_delete, sender=Participant)
def _on_deleted(sender: type[Model], instance: Model, origin: Model | QuerySet[Any], **_: Any) -> None:
    # One that only goes down with its account or study comes back with it.
    if (origin.model if isinstance(origin, QuerySet) else type(origin)) is sender:
        _record([deletion_of(instance)])


@receiver(post_delete, sender=Invitation)
def _on_deleted_invitation(instance: Invitation, **_: Any) -> None:
    _record([deletion_of(instance)])
