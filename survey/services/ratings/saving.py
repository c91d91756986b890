"""Giving, changing and clearing ratings, for their rater or an admin."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item, Rating, User
from survey.models.ratings import STARS, unix_now
from survey.services.engine import changes
from survey.services.ratings import watchlist
from survey.services.ratings.locking import hold_film


class Overtaken(InputError):
    """A choice arrived after a newer one."""


@dataclass(frozen=True)
class Late:
    """About a choice that could not be saved when it was made."""

    timestamp: int
    was: Collection[float]  # the stars that it may have been meant to replace; 0 for none


@transaction.atomic
def rate(user: User, item: Item, stars: float, late: Late | None = None) -> Rating:
    if stars not in STARS:
        raise InputError(_("Stars run from 0.5 to 5, in halves."))
    item = hold_film(user, item)
    timestamp = unix_now()
    if late:
        standing = _refuse_if_overtaken(user, item, stars, late)
        timestamp = max(late.timestamp, standing.timestamp if standing else 0)
    watchlist.keep_rewatches(user, [item.pk])
    rating = Rating(user=user, item=item, stars=stars, timestamp=timestamp)
    Rating.objects.bulk_create(
        [rating], update_conflicts=True, unique_fields=["user", "item"], update_fields=["stars", "timestamp"]
    )
    changes.rater_changed(user)
    return rating


@transaction.atomic
def clear(user: User, item: Item, late: Late | None = None) -> None:
    item = hold_film(user, item)
    if late:
        _refuse_if_overtaken(user, item, 0, late)
    if Rating.objects.filter(user=user, item=item).delete()[0]:
        changes.rater_changed(user)


@transaction.atomic
def correct(rating: Rating) -> None:
    """An admin's edit, which keeps the rating's date."""
    rating.save()
    changes.raters_changed([rating.user_id])


@transaction.atomic
def delete(ratings: QuerySet[Rating]) -> None:
    changes.raters_changed(list(ratings.order_by().values_list("user", flat=True).distinct()))
    ratings.delete()


def _refuse_if_overtaken(user: User, item: Item, stars: float, late: Late) -> Rating | None:
    """Gives the rating that stands. Times are whole seconds and clearing leaves none: `was` settles those."""
    standing = user.ratings.filter(item=item).first()
    now = standing.stars if standing else 0
    when = standing.timestamp if standing else late.timestamp
    if now != stars and (when > late.timestamp or (when == late.timestamp and now not in late.was)):
        raise Overtaken(_("You have changed your rating of %(film)s since, so that stands.") % {"film": item})
    return standing


def stars_by_item(user: User, item_ids: list[int]) -> dict[int, float]:
    return dict(user.ratings.filter(item__in=item_ids).values_list("item", "stars"))
