"""Sets of films as arrays of ids, kept in each process so that browsing costs little in a large catalogue.

Only `in_order` says which films a reader may see. The other sets narrow it down.
"""

from typing import Any

import numpy as np
from django.db.models import F, Q, QuerySet

from recommender.dataset import fold_tag
from survey.models import GenredItem, Item, Tag, User
from survey.services.engine.cache import Stamp, cached
from survey.services.engine.tagged_films import films_with_tag
from survey.services.operations.bulk import film_ids, read_columns

NOBODY, EVERYONE = 0, -1  # in place of the id of the member who holds some private films
KEPT_HOLDERS = 32
ORDERS: dict[str, tuple[Any, ...]] = {
    "popular": ("-rating_count", "pk"),
    "title": ("sort_title", "pk"),
    "newest": (F("year").desc(nulls_last=True), "-rating_count", "pk"),
}


def holder(stamp: Stamp, user: User) -> int:
    """Whose private films join the public ones for this reader. Those who have none share their results."""
    return user.pk if _has_private_films(stamp, user.pk) else NOBODY


def private_films(holder: int) -> QuerySet[Item]:
    films = Item.objects.filter(private=True)
    return films if holder == EVERYONE else films.filter(added_films__user=holder)


@cached(1000, "catalogue")
def _has_private_films(stamp: Stamp, user_id: int) -> bool:
    return private_films(user_id).exists()


@cached(KEPT_HOLDERS)
def in_order(stamp: Stamp, holder: int, order: str) -> list[np.ndarray]:
    """The ids of the films that are not retired, how many ratings each has, then their sort keys."""
    ids, ratings, years = map(np.concatenate, zip(_public(stamp), _private(stamp, holder), strict=True))
    if order == "title":
        keys = [places_by_title(stamp, holder, ids)]
    else:
        keys = [-years, -ratings, ids] if order == "newest" else [-ratings, ids]
    places = np.lexsort(keys[::-1])
    return [column[places] for column in (ids, ratings, *keys)]


@cached(1)  # each snapshot renews the films' counts of ratings
def _public(stamp: Stamp) -> list[np.ndarray]:
    return _listed(Item.objects.filter(private=False))


@cached(KEPT_HOLDERS, "catalogue")
def _private(stamp: Stamp, holder: int) -> list[np.ndarray]:
    ids, ratings, years = _listed(private_films(holder))
    return [ids, np.zeros_like(ratings), years]


def _listed(films: QuerySet[Item]) -> list[np.ndarray]:
    listed = films.filter(retired=False)
    ids, ratings, years = read_columns(listed, id=np.int64, rating_count=np.int64, year=float)
    return [ids, ratings, np.nan_to_num(years)]


def places_by_title(stamp: Stamp, holder: int, ids: np.ndarray) -> np.ndarray:
    """Where these films come among all that the reader sees, retired ones too. Links to pages show it."""
    known, places = _title_order(stamp, holder)
    return np.take(places, np.searchsorted(known, ids), mode="clip")


@cached(KEPT_HOLDERS, "catalogue")
def _title_order(stamp: Stamp, holder: int) -> tuple[np.ndarray, np.ndarray]:
    films = Item.objects.filter(Q(private=False) | Q(pk__in=private_films(holder)))
    (by_title,) = read_columns(films.order_by(*ORDERS["title"]), id=np.int64)
    return np.sort(by_title), np.argsort(by_title)


@cached(100, "catalogue")
def of_genre(stamp: Stamp, genre_id: int) -> np.ndarray:
    return film_ids(GenredItem.objects.filter(genre=genre_id))


@cached(30, "catalogue")
def of_decade(stamp: Stamp, decade: int) -> np.ndarray:
    return read_columns(Item.objects.filter(year__range=(decade, decade + 9)), id=np.int64)[0]


@cached(30, "catalogue")
def of_runtime(stamp: Stamp, minutes: tuple[int, int]) -> np.ndarray:
    return read_columns(Item.objects.filter(runtime__range=minutes), id=np.int64)[0]


@cached(KEPT_HOLDERS)
def decades(stamp: Stamp, holder: int) -> list[int]:
    """Those that have a film."""
    years = np.union1d(_public(stamp)[-1], _private(stamp, holder)[-1]).astype(int).tolist()
    return sorted({year - year % 10 for year in years if year})


def with_tag(stamp: Stamp, text: str, user: User) -> np.ndarray:
    """Films that carry this tag or genre in public, or that `user` put it on."""
    name = fold_tag(text)
    own = user.taggings.filter(tag__name=name).exclude(tag__status=Tag.Status.HIDDEN)
    return np.append(films_with_tag(stamp, name), film_ids(own))
