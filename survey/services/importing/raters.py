"""A data set's raters, ratings and taggings. Its raters get accounts that cannot log in."""

from dataclasses import dataclass

import numpy as np
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction

from recommender.dataset import Dataset, positions
from recommender.progress import Progress
from recommender.sparse import cell_rows
from survey.models import RaterSource, Rating, Tagging, User
from survey.services import bulk, changes
from survey.services.importing.films import ImportedCatalogue
from survey.services.importing.sources import find_source, rater_ids, rater_name

RATERS_PER_TURN = 500


@dataclass(frozen=True)
class ImportedRaters:
    raters: int = 0
    ratings: int = 0
    taggings: int = 0


def import_raters(
    data: Dataset, catalogue: ImportedCatalogue, name: str, simulated: bool, progress: Progress
) -> ImportedRaters:
    if not len(data.user_ids):
        return ImportedRaters()
    progress("Importing raters", 0, len(data.user_ids))
    source = find_source(data, catalogue.item_ids, name) or RaterSource.objects.create(
        name=name[:200], simulated=simulated, implicit=data.implicit
    )
    newcomers = data.user_ids[rater_ids(source, data) < 0].tolist()
    for turn in bulk.turns(len(newcomers), RATERS_PER_TURN):
        User.objects.bulk_create(
            User(
                username=rater_name(source, key),
                source=source,
                is_active=False,
                password=UNUSABLE_PASSWORD_PREFIX,
            )
            for key in newcomers[turn]
        )
    progress("Importing raters", len(data.user_ids), len(data.user_ids))
    user_ids = rater_ids(source, data)
    ratings = 0 if data.implicit else _import_ratings(data, source, user_ids, catalogue, progress)
    return ImportedRaters(
        len(newcomers), ratings, _import_taggings(data, source, user_ids, catalogue, progress)
    )


def _import_ratings(
    data: Dataset, source: RaterSource, user_ids: np.ndarray, catalogue: ImportedCatalogue, progress: Progress
) -> int:
    matrix, times = data.profiles.ratings, data.profiles.times
    users, items = user_ids[cell_rows(matrix)], catalogue.item_ids[matrix.indices]
    keys = bulk.pair_keys(users, items)
    # In index order, for speed; and one row a pair, since two of its films may have been merged here.
    order = np.argsort(keys, kind="stable")
    order = order[np.diff(keys[order], append=-1) != 0]

    stored = Rating.objects.filter(user__source=source).order_by("user", "item")
    *pairs, stars = bulk.read_columns(stored, user_id=np.int64, item_id=np.int64, stars=np.float32)
    order = order[np.append(stars, 0)[positions(bulk.pair_keys(*pairs), keys[order])] != matrix.data[order]]
    columns = {"user_id": users, "item_id": items, "stars": matrix.data, "timestamp": times}
    for turn in bulk.turns(len(order)):
        rows = {name: column[order[turn]] for name, column in columns.items()}
        with transaction.atomic():
            bulk.insert(Rating, rows, unique=("user_id", "item_id"), update=("stars", "timestamp"))
            changes.raters_changed(rows["user_id"])
        progress("Importing ratings", turn.stop, len(order))
    return len(order)


def _import_taggings(
    data: Dataset, source: RaterSource, user_ids: np.ndarray, catalogue: ImportedCatalogue, progress: Progress
) -> int:
    taggings = data.profiles.taggings
    columns = {
        "user_id": user_ids[taggings.users],
        "item_id": catalogue.item_ids[taggings.items],
        "tag_id": catalogue.tag_ids[taggings.tags],
    }
    stored = set(Tagging.objects.filter(user__source=source).values_list(*columns))
    triples = zip(*(column.tolist() for column in columns.values()), strict=True)
    new = np.flatnonzero([triple not in stored for triple in triples])
    new = new[np.argsort(columns["user_id"][new], kind="stable")]
    columns |= {"imported": taggings.public, "timestamp": taggings.times}
    for turn in bulk.turns(len(new)):
        rows = {name: column[new[turn]] for name, column in columns.items()}
        with transaction.atomic():
            bulk.insert(Tagging, rows, unique=("user_id", "item_id", "tag_id"))
            changes.raters_changed(rows["user_id"])
            changes.catalogue_changed(at_once=False)
        progress("Importing raters' tags", turn.stop, len(new))
    return len(new)
