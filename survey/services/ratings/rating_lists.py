"""Many ratings given at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item, Rating, User
from survey.models.ratings import unix_now
from survey.services.engine import changes
from survey.services.operations import bulk
from survey.services.operations.bulk import film_ids
from survey.services.ratings import watchlist
from survey.services.ratings.locking import hold

MOST_RATINGS = 20_000


class BadEntries(InputError):
    def __init__(self, by_index: dict[int, dict[str, str]]) -> None:
        super().__init__(_("Some of the ratings are wrong."))
        self.by_index = by_index


@dataclass(frozen=True)
class RatingList:
    """Parallel arrays, by ascending film id."""

    item_ids: np.ndarray
    stars: np.ndarray
    times: np.ndarray


def resolve(user: User, entries: Sequence[Mapping[str, Any]]) -> RatingList:
    """Each entry has `stars`, an `item` or an `imdb_id` (as a number), and perhaps a `timestamp`."""
    films = Item.objects.visible_to(user)
    if len(entries) <= bulk.IN_VALUES:
        ids, numbers = ([entry[key] for entry in entries if key in entry] for key in ("item", "imdb_id"))
        films = films.filter(Q(pk__in=ids) | Q(imdb_number__in=numbers))
    rows = list(films.values_list("pk", "imdb_number"))
    known: dict[str, dict[Any, int]] = {
        "item": {pk: pk for pk, _number in rows},
        "imdb_id": {number: pk for pk, number in rows},
    }
    index_of: dict[int, int] = {}
    wrong = {}
    for index, entry in enumerate(entries):
        key = "item" if "item" in entry else "imdb_id"
        if (pk := known[key].get(entry[key])) is None:
            wrong[index] = {key: _("There is no such film.")}
        elif (first := index_of.setdefault(pk, index)) != index:
            wrong[index] = {key: _("Entry %(index)d rates the same film.") % {"index": first}}
    if wrong:
        raise BadEntries(wrong)
    item_ids, now = sorted(index_of), unix_now()
    ordered = [entries[index_of[pk]] for pk in item_ids]
    return RatingList(
        np.array(item_ids, np.int64),
        np.array([entry["stars"] for entry in ordered], np.float64),
        np.array([entry.get("timestamp", now) for entry in ordered], np.int64),
    )


@transaction.atomic
def store(user: User, given: RatingList) -> None:
    """They replace earlier ratings of the same films."""
    if not len(given.item_ids):
        return
    hold(user)
    watchlist.keep_rewatches(user, np.intersect1d(given.item_ids, film_ids(user.watchlist.all())).tolist())
    columns = {
        "user_id": np.full(len(given.item_ids), user.pk, np.int64),
        "item_id": given.item_ids,
        "stars": given.stars,
        "timestamp": given.times,
    }
    bulk.insert(Rating, columns, unique=["user_id", "item_id"], update=["stars", "timestamp"])
    changes.rater_changed(user)
