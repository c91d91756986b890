"""Films that people mean to watch. The list says nothing about taste, so no model reads it."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item, User, Watchlist
from survey.services.operations import bulk
from survey.services.ratings.locking import hold_film

MOST_FILMS = 10_000


def entries(user: User) -> QuerySet[Watchlist]:
    """The latest first. A first rating or a mark as seen only hides an entry, so it can come back."""
    since = Q(item=OuterRef("item"), timestamp__gte=OuterRef("timestamp"))
    watched = Exists(user.ratings.filter(since)) | Exists(user.seen.filter(since))
    return user.watchlist.filter(Q(again=True) | ~watched).order_by("-timestamp", "-pk")


def saved_ids(user: User, item_ids: Iterable[int]) -> set[int]:
    """Which of these films are on the list, in one query."""
    return set(entries(user).filter(item__in=list(item_ids)).values_list("item", flat=True))


@transaction.atomic
def add(user: User, item: Item) -> Watchlist:
    """A film that they have rated or seen can be added too, to see it again."""
    item = hold_film(user, item)
    if existing := entries(user).filter(item=item).first():
        user.watchlist.filter(item=item).update(added_by_imports=None)  # so that undoing an import leaves it
        return existing
    if entries(user).count() >= MOST_FILMS:
        raise InputError(_("Your watchlist holds %(most)d films. Remove one first.") % {"most": MOST_FILMS})
    user.watchlist.filter(item=item).delete()
    again = user.ratings.filter(item=item).exists() or user.seen.filter(item=item).exists()
    return user.watchlist.create(item=item, again=again)


@transaction.atomic
def remove(user: User, item: Item) -> None:
    item = hold_film(user, item)
    user.watchlist.filter(item=item).delete()


def keep_rewatches(user: User, item_ids: Iterable[int]) -> None:
    """Call it before replacing ratings. An import or a merge can bring a listed film an earlier rating."""
    earlier = user.ratings.filter(item=OuterRef("item"), timestamp__lt=OuterRef("timestamp"))
    for ids in bulk.chunks(item_ids):
        user.watchlist.filter(Exists(earlier), item__in=ids, again=False).update(again=True)
