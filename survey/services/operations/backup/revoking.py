"""Taking back from a backup's rows what the running site saw taken back after the backup was made."""

from collections import Counter
from collections.abc import Container
from datetime import datetime
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from survey.models import ApiToken, Invitation, Item, Participant, Revocation, Study, User
from survey.services.catalogue import member_films
from survey.services.operations import bulk
from survey.services.people import erasure, revocations, roles
from survey.services.people.revocations import change_of, closing_of, deletion_of

Row = TypeVar("Row", bound=Model)


class RecordedRevocations:
    """Make it before the site's rows are replaced, and apply it afterwards, in the same transaction.

    It matches nothing in another site's backup, and an emptied site has none.
    """

    def __init__(self) -> None:
        self._revoked = _recorded()
        self._accounts = {change_of(user): user for user in User.objects.filter(source=None)}

    def apply(self) -> Counter[str]:
        """How many things of each kind were not left as the backup has them."""
        in_backup = _recorded()
        news = {
            digest: made
            for digest, made in self._revoked.items()
            if digest not in in_backup or made > in_backup[digest]
        }
        counts: Counter[str] = Counter()
        if news:
            counts["erased accounts"] = self._erase_accounts()
            counts["changed accounts"] = self._change_accounts(news)
            counts["revoked tokens"] = _delete(self._gone(ApiToken.objects.all()))
            counts["closed links"] = self._close_links()
            counts["withdrawals from studies"] = self._withdraw()
            # Last, so that the records which the steps above have made again keep their first times.
            revocations.store(Revocation(digest=digest, made=made) for digest, made in news.items())
        return +counts

    def _gone(self, rows: QuerySet[Row]) -> list[Row]:
        return [row for row in rows if deletion_of(row) in self._revoked]

    def _erase_accounts(self) -> int:
        erased = self._gone(User.objects.filter(source=None))
        for ids in bulk.chunks(user.pk for user in erased):
            erasure.erase(User.objects.filter(pk__in=ids))
        return len(erased)

    def _change_accounts(self, news: Container[str]) -> int:
        changed = 0
        for user in User.objects.filter(source=None):
            if change_of(user) in news and (current := self._accounts.get(change_of(user))):
                values: dict[str, Any] = {name: getattr(current, name) for name in revocations.DETAILS}
                values |= {
                    name: getattr(current, name) and getattr(user, name) for name in revocations.GRANTS
                }
                if any(getattr(user, name) != value for name, value in values.items()):
                    role = roles.role_of(user)
                    User.objects.filter(pk=user.pk).update(**values)
                    user.refresh_from_db()
                    member_films.settle(Item.objects.filter(added_films__user=user), wait=False)
                    if roles.role_of(user) != role:
                        roles.set_role(user, roles.role_of(user))  # for the editors' group
                    changed += 1
        return changed

    def _close_links(self) -> int:
        deleted = _delete(self._gone(Invitation.objects.filter(user=None)))
        invitations = Invitation.objects.filter(user=None, revoked=False)
        revoked = sum(
            invitations.filter(digest=digest).update(revoked=True)
            for digest in invitations.values_list("digest", flat=True)
            if closing_of(digest) in self._revoked
        )
        closed = sum(
            Study.objects.filter(secret=secret).update(secret="")
            for secret in Study.objects.values_list("secret", flat=True)
            if closing_of(secret) in self._revoked
        )
        return deleted + revoked + closed

    def _withdraw(self) -> int:
        withdrawn = self._gone(Participant.objects.all())
        for one in withdrawn:
            User.objects.filter(pk=one.user_id, active_study=one.study_id).update(active_study=None)
        return _delete(withdrawn)


def _recorded() -> dict[str, datetime]:
    return dict(Revocation.objects.values_list("digest", "made"))


def _delete(rows: list[Row]) -> int:
    for row in rows:
        row.delete()
    return len(rows)
