"""A data set's raters, ratings and taggings. Its raters get accounts that cannot log in."""

from dataclasses import dataclass

import numpy as np
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction

from recommender.dataset import Dataset, positions
from recommender.maths.sparse import cell_rows
from recommender.progress import Progress
from survey.models import RaterSource, Rating, Tagging, User
from survey.services.catalogue.data_sets.films import ImportedCatalogue
from survey.services.catalogue.data_sets.sources import rater_ids, rater_name
from survey.services.engine import changes
from survey.services.operations import bulk

RATERS_PER_BATCH = 500


@dataclass(frozen=True)
class ImportedRaters:
    raters: int = 0
    ratings: int = 0
    taggings: int = 0


def import_raters(
    data: Dataset, catalogue: ImportedCatalogue, source: RaterSource, progress: Progress
) -> ImportedRaters:
    progress("Importing raters", 0, len(data.user_ids))
    newcomers = data.user_ids[rater_ids(source, data) < 0].tolist()
    for batch in bulk.batches(len(newcomers), RATERS_PER_BATCH):
        User.objects.bulk_create(
            User(
                username=rater_name(source, key),
                source=source,
                is_active=False,
                password=UNUSABLE_PASSWORD_PREFIX,
            )
            for key in newcomers[batch]
        )
    progress("Importing raters", len(data.user_ids), len(data.user_ids))
    user_ids = rater_ids(source, data)
    ratings = new_ratings(data, source.pk, user_ids, catalogue.item_ids)
    for batch in bulk.batches(len(ratings["user_id"])):
        rows = {name: column[batch] for name, column in ratings.items()}
        with transaction.atomic():
            bulk.insert(Rating, rows, unique=("user_id", "item_id"), update=("stars", "timestamp"))
            changes.raters_changed(rows["user_id"])
        progress("Importing ratings", batch.stop, len(ratings["user_id"]))

    taggings = new_taggings(data, source.pk, user_ids, catalogue.item_ids, catalogue.tag_ids)
    for batch in bulk.batches(len(taggings["user_id"])):
        rows = {name: column[batch] for name, column in taggings.items()}
        with transaction.atomic():
            bulk.insert(Tagging, rows, unique=("user_id", "item_id", "tag_id"))
            changes.raters_changed(rows["user_id"])
            changes.catalogue_changed(at_once=False)
        progress("Importing raters' tags", batch.stop, len(taggings["user_id"]))
    return ImportedRaters(len(newcomers), len(ratings["user_id"]), len(taggings["user_id"]))


def new_ratings(
    data: Dataset, source_id: int, user_ids: np.ndarray, item_ids: np.ndarray
) -> dict[str, np.ndarray]:
    """The columns of those that the site lacks, or has with other stars."""
    if data.implicit:
        return {"user_id": user_ids[:0]}
    matrix, times = data.profiles.ratings, data.profiles.times
    users, items = user_ids[cell_rows(matrix)], item_ids[matrix.indices]
    keys = bulk.pair_keys(users, items)
    stored = Rating.objects.filter(user__source=source_id).order_by("user", "item")
    *pairs, stars = bulk.read_columns(stored, user_id=np.int64, item_id=np.int64, stars=np.float32)
    held = np.append(stars, 0)[positions(bulk.pair_keys(*pairs), keys)] == matrix.data

    # In index order, for speed. Of two films that were merged here, the later rating wins, as it did then.
    order = np.argsort(keys, kind="stable")
    if not np.diff(keys[order]).all():
        order = np.lexsort((held, times, keys))
    order = order[(np.diff(keys[order], append=-1) != 0) & ~held[order]]
    columns = {"user_id": users, "item_id": items, "stars": matrix.data, "timestamp": times}
    return {name: column[order] for name, column in columns.items()}


def new_taggings(
    data: Dataset, source_id: int, user_ids: np.ndarray, item_ids: np.ndarray, tag_ids: np.ndarray
) -> dict[str, np.ndarray]:
    taggings = data.profiles.taggings
    columns = {
        "user_id": user_ids[taggings.users],
        "item_id": item_ids[taggings.items],
        "tag_id": tag_ids[taggings.tags],
    }
    stored = set(Tagging.objects.filter(user__source=source_id).values_list(*columns))
    triples = zip(*(column.tolist() for column in columns.values()), strict=True)
    rows = {triple: row for row, triple in enumerate(triples) if triple not in stored}
    new = np.fromiter(rows.values(), np.int64)
    new = new[np.argsort(columns["user_id"][new], kind="stable")]
    columns |= {"imported": taggings.public, "timestamp": taggings.times}
    return {name: column[new] for name, column in columns.items()}
