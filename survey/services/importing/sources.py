"""Whether a data set's raters are people whom an earlier import brought.

Every data set has a user 1, and folders get renamed, so this goes by what the raters said.
"""

import hashlib
from typing import Any

import numpy as np

from recommender.dataset import Dataset
from recommender.readers.ids import id_key
from recommender.sparse import cell_rows
from survey.models import RaterSource, Rating, Tagging, User

SAMPLED_RATERS = 200
LONGEST_KEY = 100


def rater_name(source: RaterSource, key: Any) -> str:
    """With a colon, which no chosen username may have."""
    text = id_key(str(key))
    return f"{source.pk}:{text if len(text) <= LONGEST_KEY else hashlib.sha256(text.encode()).hexdigest()}"


def rater_ids(source: RaterSource, data: Dataset) -> np.ndarray:
    """The site's id for each of the data set's users, or -1."""
    ids = dict(User.objects.filter(source=source).values_list("username", "pk"))
    return np.array([ids.get(rater_name(source, key), -1) for key in data.user_ids.tolist()], np.int64)


def find_source(data: Dataset, item_ids: np.ndarray, name: str) -> RaterSource | None:
    sources = RaterSource.objects.filter(implicit=data.implicit).order_by("pk")
    return next(
        (source for source in sources if _is_same(source, data, item_ids, source.name == name[:200])), None
    )


def _is_same(source: RaterSource, data: Dataset, item_ids: np.ndarray, same_name: bool) -> bool:
    ids = rater_ids(source, data)
    rows = np.flatnonzero(ids >= 0)
    # The earliest accounts, whose ratings an interrupted import wrote first.
    rows = rows[np.argsort(ids[rows])][:SAMPLED_RATERS]
    sample, users = data.profiles.take(rows), ids[rows]
    if data.implicit:
        stored = Tagging.objects.filter(user__in=users.tolist())
        ours = {(*pair, 1.0) for pair in stored.values_list("user", "item")}
    else:
        ours = set(Rating.objects.filter(user__in=users.tolist()).values_list("user", "item", "stars"))
    ratings = sample.ratings
    columns = users[cell_rows(ratings)], item_ids[ratings.indices], ratings.data
    theirs = set(zip(*(column.tolist() for column in columns), strict=True))
    if not ours or not theirs:
        # Nothing to compare: further raters of that data set, or an import that stopped before any rating.
        return same_name
    shared = len(ours & theirs) / min(len(ours), len(theirs))
    # Strangers who rated the same films agree on the stars about a third of the time.
    return shared >= (0.5 if same_name else 0.75)
