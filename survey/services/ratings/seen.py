"""Films that people have watched but not rated.

A rating hides a mark, and a mark hides "haven't seen it" and an earlier watchlist entry. None of them deletes
what it hides, so taking back a mistaken click restores what was there.
"""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item, Seen, User
from survey.models.ratings import unix_now
from survey.services.engine import changes
from survey.services.ratings.locking import hold_film
from survey.services.ratings.saving import Late, Overtaken

MOST_FILMS = 50_000


def entries(user: User) -> QuerySet[Seen]:
    """The marks that no rating hides, the latest first."""
    return user.seen.exclude(item__in=user.ratings.values("item")).order_by("-timestamp", "-pk")


def marked_ids(user: User, item_ids: Iterable[int]) -> set[int]:
    """Which of these films have a mark, hidden or not, in one query."""
    return set(user.seen.filter(item__in=list(item_ids)).values_list("item", flat=True))


@transaction.atomic
def mark(user: User, item: Item, late: Late | None = None) -> Seen:
    """A mark that an import brought becomes their own, so that undoing the import leaves it."""
    item = hold_film(user, item)
    if existing := user.seen.filter(item=item).first():
        existing.added_by_imports = None
        existing.save(update_fields=["added_by_imports"])
        return existing
    made = user.seen.create(item=item, timestamp=late.timestamp if late else unix_now())
    check_limit(user)
    changes.list_changed(user)
    return made


@transaction.atomic
def unmark(user: User, item: Item, late: Late | None = None) -> None:
    item = hold_film(user, item)
    marks = user.seen.filter(item=item)
    if late and marks.filter(timestamp__gt=late.timestamp).exists():
        raise Overtaken(_("You have marked %(film)s as seen since, so that stands.") % {"film": item})
    if marks.delete()[0]:
        if not user.ratings.filter(item=item).exists():
            user.watchlist.filter(item=item).update(again=False)  # it is no rewatch after all
        changes.list_changed(user)


def check_limit(user: User) -> None:
    """Call it after adding marks, in the same transaction."""
    if entries(user).count() > MOST_FILMS:
        raise InputError(
            _("You can have %(most)s films that are seen but not rated. Rate some, or take some back.")
            % {"most": f"{MOST_FILMS:,}"}
        )
