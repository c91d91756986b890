"""Applying, undoing and forgetting an import. Each is one transaction, and does nothing the second time."""

from django.db import transaction
from django.db.models import QuerySet

from survey.models import ImportRow, Job, RatingImport
from survey.services.engine import changes
from survey.services.ratings import watchlist
from survey.services.ratings.imports import diary_tags
from survey.services.ratings.imports.comparing import WRITTEN, Kind, as_of, compare, lock, lock_at
from survey.services.ratings.imports.history import History, Step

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
    # Also the rows that change nothing now: they count once another import is undone.
    rated = rows.filter(item__isnull=False, stars__isnull=False)
    history = History(batch.user_id, rated.values("item"))
    for film, stars, timestamp in rated.values_list("item", "stars", "timestamp"):
        assert stars is not None
        history.steps[film].append(Step(stars, timestamp, as_of(batch, timestamp), batch.pk))
    watchlist.keep_rewatches(batch.user, rows.filter(kind=Kind.CHANGED).values_list("item", flat=True))
    if history.save() | diary_tags.add(batch, rows.filter(item__isnull=False)):
        changes.rater_changed(batch.user)


@transaction.atomic
def undo(batch: RatingImport) -> int:
    """Leave things as if it had never been applied.

    Returns how many of the ratings that it made or changed are not as it found them, because of the person's
    later changes or their other imports.
    """
    lock_at(batch, Status.APPLIED, Status.UNDONE)
    if batch.stage == Status.APPLIED:
        history = History(batch.user_id, batch.steps.values("item"))
        history.undo(batch.pk)
        if history.save() | diary_tags.remove(batch):
            changes.rater_changed(batch.user)
        now = dict(batch.user.ratings.values_list("item", "stars"))
        found = batch.rows.filter(kind__in=WRITTEN, item__isnull=False).values_list("item", "old_stars")
        batch.counts["kept"] = sum(now.get(film) != stars for film, stars in found)
        batch.stage = Status.UNDONE
        batch.save(update_fields=["stage", "counts"])
    return batch.counts.get("kept", 0)


@transaction.atomic
def forget(batch: RatingImport) -> None:
    """Delete an import and its file. Ratings and tags that it has made stay, and can no longer be undone."""
    lock(batch.user)
    history = History(batch.user_id, batch.steps.values("item"))
    history.make_lasting(batch.pk)
    history.save_steps()
    diary_tags.make_lasting(batch)
    Job.objects.filter(rating_import=batch).delete()
    RatingImport.objects.filter(pk=batch.pk).delete()
