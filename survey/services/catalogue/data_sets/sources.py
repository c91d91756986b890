"""Whether a data set's raters are people whom an earlier import brought.

Every data set has a user 1, and folders get renamed, so this goes by what the raters said. They are taken for
the same people unasked only where that changes no rating.
"""

import hashlib
import shlex
from dataclasses import dataclass
from typing import Any

import numpy as np

from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.maths.sparse import cell_rows
from recommender.readers.datasets.ids import id_key
from survey.models import RaterSource, Rating, Tagging, User
from survey.services.catalogue.data_sets.films import label_ids

RATERS_AT_ONCE = 200
LONGEST_KEY = 100
ALIKE = 0.75  # strangers who rated the same films agree on the stars about a third of the time

Opinions = set[tuple[int, int, float]]  # user, film, and stars or tag


@dataclass(frozen=True)
class Earlier:
    """An earlier import whose raters are, or may be, a data set's."""

    source: RaterSource
    label: str
    certain: bool


def rater_name(source: RaterSource, key: Any) -> str:
    """With a colon, which no chosen username may have."""
    text = id_key(str(key))
    return f"{source.pk}:{text if len(text) <= LONGEST_KEY else hashlib.sha256(text.encode()).hexdigest()}"


def rater_ids(source: RaterSource, data: Dataset) -> np.ndarray:
    """The site's id for each of the data set's users, or -1."""
    ids = dict(User.objects.filter(source=source).values_list("username", "pk"))
    return np.array([ids.get(rater_name(source, key), -1) for key in data.user_ids.tolist()], np.int64)


def labelled() -> dict[str, RaterSource]:
    """By name. The second source called data is "data (2)"."""
    sources: dict[str, RaterSource] = {}
    for source in RaterSource.objects.order_by("pk"):
        label, number = source.name, 1
        while label in sources:
            label = f"{source.name} ({(number := number + 1)})"
        sources[label] = source
    return sources


def choose_source(
    data: Dataset, item_ids: np.ndarray, name: str, update: str, new_raters: bool
) -> RaterSource | None:
    """The source that the raters join, or None for a new one. A doubt that was not settled is refused."""
    if update:
        sources = labelled()
        if update not in sources:
            known = ", ".join(map(repr, sources)) or "none"
            raise InputError(f"No raters were imported as {update!r}. The earlier imports are: {known}.")
        if len(data.user_ids) and sources[update].implicit != data.implicit:
            raise InputError(f"This cannot update {update!r}: one has ratings and the other only tags.")
        return sources[update]
    earlier = find_earlier(data, item_ids, name)
    if earlier and not earlier.certain and not new_raters:
        raise InputError(
            f"These raters resemble those imported as {earlier.label!r}, but what they said differs, so "
            f"nothing was imported. If they are the same people, add --update {shlex.quote(earlier.label)} "
            "to replace their changed ratings. If they are not, add --new-raters."
        )
    return earlier.source if earlier and earlier.certain else None


def find_earlier(data: Dataset, item_ids: np.ndarray, name: str) -> Earlier | None:
    if not len(data.user_ids):
        return None
    _genre_ids, tag_ids = label_ids(data)
    found = None
    for label, source in labelled().items():
        if source.implicit == data.implicit:
            earlier = _compare(source, label, data, item_ids, tag_ids, name)
            if earlier and earlier.certain:
                return earlier
            found = found or earlier
    return found


def _compare(
    source: RaterSource, label: str, data: Dataset, item_ids: np.ndarray, tag_ids: np.ndarray, name: str
) -> Earlier | None:
    """It is certain when either side holds all that the other said: a repeat, a part, or a longer edition."""
    model, said = (Tagging, "tag") if data.implicit else (Rating, "stars")
    total = model.objects.filter(user__source=source).count()
    if not total:  # an import that stopped before its first rating
        return Earlier(source, label, certain=True) if source.name == name else None
    ids = rater_ids(source, data)
    rows = np.flatnonzero(ids >= 0)
    rows = rows[np.argsort(ids[rows])]  # the earliest accounts, whose ratings an interrupted import wrote
    shared, offered = 0, 0
    for start in range(0, len(rows), RATERS_AT_ONCE):
        some = rows[start : start + RATERS_AT_ONCE]
        ours = set(model.objects.filter(user__in=ids[some].tolist()).values_list("user", "item", said))
        theirs = _opinions(data, some, ids[some], item_ids, tag_ids)
        shared, offered = shared + len(ours & theirs), offered + len(theirs)
        if not start and shared < ALIKE * min(len(ours), len(theirs)):
            return None
    if not shared:
        return None
    return Earlier(source, label, certain=shared == total or (shared == offered and len(rows) == len(ids)))


def _opinions(
    data: Dataset, rows: np.ndarray, user_ids: np.ndarray, item_ids: np.ndarray, tag_ids: np.ndarray
) -> Opinions:
    people = data.profiles.take(rows)
    ratings, taggings = people.ratings, people.taggings
    if data.implicit:
        columns = user_ids[taggings.users], item_ids[taggings.items], tag_ids[taggings.tags]
    else:
        columns = user_ids[cell_rows(ratings)], item_ids[ratings.indices], ratings.data
    return set(zip(*(column.tolist() for column in columns), strict=True))
