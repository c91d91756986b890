"""Films that people mean to watch. The list says nothing about taste, so no model reads it."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item, User, Watchlist
from survey.models.ratings import unix_now

MOST_FILMS = 10_000


def entries(user: User) -> QuerySet[Watchlist]:
    """The latest first. A later rating hides an entry, so clearing a mistaken one brings the film back."""
    watched = user.ratings.filter(item=OuterRef("item"), timestamp__gte=OuterRef("timestamp"))
    return user.watchlist.filter(~Exists(watched)).order_by("-timestamp", "-pk")


def saved_ids(user: User, item_ids: Iterable[int]) -> set[int]:
    """Which of these films are on the list, in one query."""
    return set(entries(user).filter(item__in=list(item_ids)).values_list("item", flat=True))


@transaction.atomic
def add(user: User, item: Item) -> Watchlist:
    """A film that they have rated can be added too, to see it again."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)  # so that two requests cannot pass the limit
    if existing := entries(user).filter(item=item).first():
        return existing
    if entries(user).count() >= MOST_FILMS:
        raise InputError(_("Your watchlist holds %(most)d films. Remove one first.") % {"most": MOST_FILMS})
    rated_at = user.ratings.filter(item=item).values_list("timestamp", flat=True).first() or 0
    remove(user, item)
    return user.watchlist.create(item=item, timestamp=max(unix_now(), rated_at + 1))


def remove(user: User, item: Item) -> None:
    user.watchlist.filter(item=item).delete()
