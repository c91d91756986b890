"""Sets of films as arrays of ids, kept in each process so that browsing costs little in a large catalogue."""

from typing import Any

import numpy as np
from django.db.models import F

from recommender.dataset import fold_tag
from survey.models import GenredItem, Item, Tag, User
from survey.services.engine.cache import Stamp, cached
from survey.services.engine.tagged_films import films_with_tag
from survey.services.operations.bulk import film_ids, read_columns

ORDERS: dict[str, tuple[Any, ...]] = {
    "popular": ("-rating_count", "pk"),
    "title": ("sort_title", "pk"),
    "newest": (F("year").desc(nulls_last=True), "-rating_count", "pk"),
}


@cached(len(ORDERS))  # each snapshot renews the films' counts of ratings
def in_order(stamp: Stamp, order: str) -> list[np.ndarray]:
    """The ids of the films that are not retired, how many ratings each has, then their sort keys."""
    listed = Item.objects.filter(retired=False).order_by(*ORDERS[order])
    ids, ratings, years = read_columns(listed, id=np.int64, rating_count=np.int64, year=float)
    keys = {
        "popular": [-ratings, ids],
        "title": [np.arange(len(ids))],
        "newest": [-np.nan_to_num(years), -ratings, ids],
    }
    return [ids, ratings, *keys[order]]


def places_by_title(stamp: Stamp, ids: np.ndarray) -> np.ndarray:
    """Where these films come among all films, retired ones too."""
    known, places = _title_order(stamp)
    return np.take(places, np.searchsorted(known, ids), mode="clip")


@cached(1, "catalogue")
def _title_order(stamp: Stamp) -> tuple[np.ndarray, np.ndarray]:
    (by_title,) = read_columns(Item.objects.order_by(*ORDERS["title"]), id=np.int64)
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


@cached(1, "catalogue")
def decades(stamp: Stamp) -> list[int]:
    """Those that have a film."""
    years = Item.objects.filter(retired=False).values_list("year", flat=True).distinct()
    return sorted({year - year % 10 for year in years if year})


def with_tag(stamp: Stamp, text: str, user: User) -> np.ndarray:
    """Films that carry this tag or genre in public, or that `user` put it on."""
    name = fold_tag(text)
    own = user.taggings.filter(tag__name=name).exclude(tag__status=Tag.Status.HIDDEN)
    return np.append(films_with_tag(stamp, name), film_ids(own))
