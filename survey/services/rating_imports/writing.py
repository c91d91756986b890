"""Applying an import, and undoing it. Each is one transaction, and does nothing the second time."""

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from survey.models import ImportRow, Rating, RatingImport
from survey.services import bulk, changes
from survey.services.rating_imports import diary_tags
from survey.services.rating_imports.comparing import MATCHED, WRITTEN, Kind, compare, lock_at

Status = RatingImport.Status


@transaction.atomic
def apply(batch: RatingImport) -> None:
    lock_at(batch, Status.PREVIEW, Status.APPLIED)
    if batch.stage == Status.PREVIEW:
        write(batch, batch.rows.all())
        batch.stage = Status.APPLIED
        batch.save(update_fields=["stage"])


def write(batch: RatingImport, rows: QuerySet[ImportRow]) -> None:
    compare(batch, rows)
    rated = _rate(batch, rows.filter(kind__in=WRITTEN), "stars", "timestamp")
    diary_tags.add(batch.user, rows.filter(kind__in=MATCHED))
    if rated:
        changes.rater_changed(batch.user)


@transaction.atomic
def undo(batch: RatingImport) -> int:
    """Put back what was there. Returns how many ratings are left alone, having been changed since."""
    lock_at(batch, Status.APPLIED, Status.UNDONE)
    if batch.stage == Status.UNDONE:
        return 0
    written = batch.rows.filter(kind__in=WRITTEN, item__isnull=False)
    ratings = Rating.objects.filter(user=batch.user)
    as_written = ratings.filter(
        item=OuterRef("item"), stars=OuterRef("stars"), timestamp=OuterRef("timestamp")
    )
    untouched = written.filter(Exists(as_written))
    undone = ratings.filter(item__in=untouched.filter(kind=Kind.NEW).values("item")).delete()[0]
    undone += _rate(batch, untouched.filter(kind=Kind.CHANGED), "old_stars", "old_timestamp")
    diary_tags.remove(batch.user, batch.rows.all())
    if undone:
        changes.rater_changed(batch.user)
    batch.stage = Status.UNDONE
    batch.save(update_fields=["stage"])
    return written.count() - undone


def _rate(batch: RatingImport, rows: QuerySet[ImportRow], stars: str, timestamp: str) -> int:
    """Rate the rows' films from these two of their fields."""
    items, values, times = bulk.read_columns(rows, **{"item": np.int64, stars: float, timestamp: np.int64})
    users = np.full(len(items), batch.user_id)
    columns = {"user_id": users, "item_id": items, "stars": values, "timestamp": times}
    bulk.insert(Rating, columns, ["user_id", "item_id"], ["stars", "timestamp"])
    return len(items)
