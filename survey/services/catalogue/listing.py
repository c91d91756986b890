"""Sets of films as arrays of ids, kept in each process so that browsing costs little in a large catalogue."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from django.db.models import Count, F, QuerySet, Sum

from recommender.dataset import fold_tag
from survey.models import Genre, GenredItem, Item, SiteState, Tag, TaggedItem, Tagging, User
from survey.models.ratings import is_public
from survey.services.engine.cache import Memo
from survey.services.operations.bulk import read_columns

ORDERS: dict[str, tuple[Any, ...]] = {
    "popular": ("-rating_count", "pk"),
    "title": ("sort_title", "pk"),
    "newest": (F("year").desc(nulls_last=True), "-rating_count", "pk"),
}

_kept: Memo[list[np.ndarray]] = Memo(300)


class Listing:
    """The catalogue as it is now. Make one for each request, and do not change its arrays."""

    def __init__(self) -> None:
        # The snapshot is part of it because each one renews the films' counts of ratings.
        self._version = SiteState.objects.values_list("snapshot_folder", "catalogue_changes").first()

    def in_order(self, order: str) -> list[np.ndarray]:
        """The ids of the films that are not retired, how many ratings each has, then their sort keys."""

        def read() -> list[np.ndarray]:
            listed = Item.objects.filter(retired=False).order_by(*ORDERS[order])
            ids, ratings, years = read_columns(listed, id=np.int64, rating_count=np.int64, year=float)
            keys = {
                "popular": [-ratings, ids],
                "title": [np.arange(len(ids))],
                "newest": [-np.nan_to_num(years), -ratings, ids],
            }
            return [ids, ratings, *keys[order]]

        return self._once(("order", order), read)

    def places_by_title(self, ids: np.ndarray) -> np.ndarray:
        """Where these films come among all films, retired ones too."""

        def read() -> list[np.ndarray]:
            (by_title,) = read_columns(Item.objects.order_by(*ORDERS["title"]), id=np.int64)
            return [np.sort(by_title), np.argsort(by_title)]

        known, places = self._once("places by title", read)
        return np.take(places, np.searchsorted(known, ids), mode="clip")

    def of_genre(self, genre: Genre) -> np.ndarray:
        return self._once(("genre", genre.pk), lambda: [film_ids(GenredItem.objects.filter(genre=genre))])[0]

    def of_decade(self, decade: int) -> np.ndarray:
        films = Item.objects.filter(year__range=(decade, decade + 9))
        return self._once(("decade", decade), lambda: read_columns(films, id=np.int64))[0]

    def with_tag(self, text: str, user: User | None = None, *, even_if_hidden: bool = False) -> np.ndarray:
        """Films that carry this tag or genre in public, or that `user` put it on. A hidden tag is on none."""
        name = fold_tag(text)
        tags = Tag.objects.all() if even_if_hidden else Tag.objects.exclude(status=Tag.Status.HIDDEN)
        tag_id = tags.filter(name=name).values_list("pk", flat=True).first() or 0
        typed = Tagging.objects.filter(tag=tag_id)

        def public() -> list[np.ndarray]:
            links = (
                TaggedItem.objects.filter(tag=tag_id),
                GenredItem.objects.filter(genre__tag=name),
                typed.alias(public=is_public(even_if_hidden=even_if_hidden)).filter(public=True),
            )
            return [np.unique(np.concatenate(list(map(film_ids, links))))]

        # Adding or removing a tagging need not count as a catalogue change, but ids are never reused.
        taggings = tuple(typed.aggregate(Count("pk"), Sum("pk")).values())
        (ids,) = self._once(("tag", name, even_if_hidden, taggings), public)
        return np.append(ids, film_ids(typed.filter(user=user))) if user else ids

    def _once(self, key: Hashable, read: Callable[[], list[np.ndarray]]) -> list[np.ndarray]:
        if not (self._version and self._version[0]):  # with no snapshot, two databases could share a count
            return read()
        return _kept.get((self._version, key), read)


def film_ids(rows: QuerySet[Any]) -> np.ndarray:
    return read_columns(rows, item_id=np.int64)[0]
