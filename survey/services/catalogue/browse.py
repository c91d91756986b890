"""Finding films."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import F, QuerySet

from recommender.steering import check_runtimes
from survey.models import Genre, Item, User
from survey.models.catalogue.films import LONGEST_RUNTIME, YEARS
from survey.services.catalogue import credited, film_sets, search
from survey.services.catalogue.film_sets import ORDERS
from survey.services.catalogue.paging import Sorted
from survey.services.engine.cache import Stamp
from survey.services.operations.bulk import film_ids, read_columns

OWN_FILM_ORDERS = {"date": "timestamp", "stars": "stars", "title": "item__sort_title", "year": "item__year"}
DECADES = YEARS[::10]
MOST_TAGS = 10


def films(*, query: str = "", genre: Genre | None = None, order: str = "popular") -> QuerySet[Item]:
    found = matching(Item.objects.filter(retired=False, private=False), query)
    if genre is not None:
        found = found.filter(genres=genre)
    return found.order_by(*ORDERS[order])


def find(
    user: User,
    *,
    query: str = "",
    genre: Genre | None = None,
    tags: Sequence[str] = (),
    decade: int = 0,
    runtime_from: int | None = None,
    runtime_to: int | None = None,
    person: str = "",
    role: str = "",
    unrated: bool = False,
    order: str = "",
) -> Sorted:
    """Films that pass every filter. With no order, the best match comes first, or else the most rated."""
    stamp = Stamp.read()
    holder = film_sets.holder(stamp, user)
    ids, ratings, *keys = film_sets.in_order(stamp, holder, order or "popular")
    wanted = [film_sets.with_tag(stamp, tag, user) for tag in tags]
    if genre is not None:
        wanted.append(film_sets.of_genre(stamp, genre.pk))
    if decade:
        wanted.append(film_sets.of_decade(stamp, decade))
    if minutes := _minutes(runtime_from, runtime_to):
        wanted.append(film_sets.of_runtime(stamp, minutes))
    if person:
        wanted.append(credited.films_of(person, role))
    if found := query.strip() and search.matches(query, holder):
        wanted.append(found.ids)
        if not order:
            matches = np.isin(ids, found.ids)
            ids, merit = found.best_first(ids[matches], ratings[matches])
            keys = [-merit, ids]
    passes = np.ones(len(ids), bool)
    for known in (user.ratings, user.seen) if unrated else ():
        passes &= ~np.isin(ids, film_ids(known.all()))
    for some in wanted:
        passes &= np.isin(ids, some)
    return _those(passes, ids, keys)


def tagged(user: User, name: str, order: str = "popular") -> tuple[Sorted, np.ndarray]:
    """A tag's listed films, and the ids of all its films, retired and private ones too."""
    stamp = Stamp.read()
    ids, _ratings, *keys = film_sets.in_order(stamp, film_sets.holder(stamp, user), order)
    carrying = film_sets.with_tag(stamp, name, user)
    return _those(np.isin(ids, carrying), ids, keys), carrying


def _those(passes: np.ndarray, ids: np.ndarray, keys: list[np.ndarray]) -> Sorted:
    return Sorted(search.Films(ids[passes]), [column[passes] for column in keys])


def matching(items: QuerySet[Item], query: str, holder: int = film_sets.NOBODY) -> QuerySet[Item]:
    """Those that the search finds, in the order that they had."""
    return items.filter(pk__in=search.matches(query, holder).subquery) if query.strip() else items


def of_runtime(rows: QuerySet[Any], shortest: int | None, longest: int | None) -> QuerySet[Any]:
    """Those of someone's rows whose film lasts that long. Either bound leaves out films of unknown length."""
    minutes = _minutes(shortest, longest)
    return rows.filter(item__runtime__range=minutes) if minutes else rows


def _minutes(shortest: int | None, longest: int | None) -> tuple[int, int] | None:
    check_runtimes(shortest, longest)
    return (shortest or 1, longest or LONGEST_RUNTIME) if shortest or longest else None


def own_films(user: User, rows: QuerySet[Any], query: str, order: str) -> QuerySet[Any]:
    """Someone's ratings, seen films or watchlist, searched and sorted. A leading minus reverses the order."""
    if query:
        rows = rows.filter(item__in=search.matches(query, film_sets.holder(Stamp.read(), user)).subquery)
    field = F(OWN_FILM_ORDERS[order.lstrip("-")])
    first = field.desc(nulls_last=True) if order.startswith("-") else field.asc(nulls_last=True)
    # Equal titles go by film, as they do in the catalogue.
    then = {"date": "pk", "title": "item_id", "-title": "-item_id"}.get(order, "-pk")
    return rows.prefetch_related("item").order_by(first, then)


def sorted_own_films(user: User, rows: QuerySet[Any], query: str, order: str) -> Sorted:
    """The same, with its sort keys."""
    rows = own_films(user, rows, query, order)
    name, sign = order.lstrip("-"), -1 if order.startswith("-") else 1
    if name == "title":
        stamp = Stamp.read()
        places = film_sets.places_by_title(stamp, film_sets.holder(stamp, user), film_ids(rows))
        return Sorted(rows, [sign * places])
    ids, values = read_columns(rows, id=np.int64, **{OWN_FILM_ORDERS[name]: float})
    return Sorted(rows, [np.nan_to_num(sign * values, nan=YEARS.stop), ids if order == "date" else -ids])


def decades(user: User) -> list[int]:
    stamp = Stamp.read()
    return film_sets.decades(stamp, film_sets.holder(stamp, user))
