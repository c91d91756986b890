"""Applying, undoing and forgetting an import. Each is one transaction, and does nothing the second time."""

from django.db import transaction
from django.db.models import Q, QuerySet

from recommender.readers.personal.rows import About
from survey.models import ImportRow, Job, RatingImport, SteeredTag, Steering
from survey.services.engine import changes
from survey.services.ratings import watchlist
from survey.services.ratings.imports import (
    comparing,
    diary_tags,
    lists,
    new_films,
    sources,
    tags_and_adventure,
)
from survey.services.ratings.imports.comparing import DECIDED, HAS_FILM, WRITTEN, Kind, as_of, lock, lock_at
from survey.services.ratings.imports.history import History, Step

Status = RatingImport.Status


@transaction.atomic
def apply(batch: RatingImport) -> None:
    lock_at(batch, Status.PREVIEW, Status.APPLIED)
    if batch.stage == Status.PREVIEW:
        write(batch, batch.rows.all())
        if tags_and_adventure.add(batch):
            changes.list_changed(batch.user)
        batch.stage = Status.APPLIED
        batch.save(update_fields=["stage"])


def write(batch: RatingImport, rows: QuerySet[ImportRow]) -> None:
    comparing.prepare(batch, rows)
    rows.filter(HAS_FILM, kind=Kind.DOUBTFUL).update(kind=Kind.NEW, assumed=True)
    new_films.add(batch, rows.filter(DECIDED))
    comparing.compare(batch, rows)
    rows = rows.filter(item__isnull=False)
    # Also the rows that change nothing now: they count once another import is undone.
    rated = rows.filter(stars__isnull=False)
    history = History(batch.user_id, rated.values("item"))
    for film, stars, timestamp in rated.values_list("item", "stars", "timestamp"):
        assert stars is not None
        history.steps[film].append(Step(stars, timestamp, as_of(batch, timestamp), batch.pk))
    watchlist.keep_rewatches(batch.user, rows.filter(kind=Kind.CHANGED).values_list("item", flat=True))
    _announce(batch, history.save() | diary_tags.add(batch, rows), lists.add(batch, rows))


def take_back(batch: RatingImport, rows: QuerySet[ImportRow] | None = None) -> None:
    """Reverse what `write` did for these rows, or for the whole import."""

    def films(**which: object) -> Q:
        return Q() if rows is None else Q(item__in=rows.filter(item__isnull=False, **which).values("item"))

    history = History(batch.user_id, batch.steps.filter(films(about=About.RATING)).values("item"))
    history.undo(batch.pk)
    rated = history.save() | diary_tags.remove(batch, films(tags__isnull=False))
    listed = lists.remove(batch, {about: films(about=about) for about in About})
    unwanted = films()
    if rows is not None:
        unwanted &= ~Q(item__in=batch.rows.filter(item__isnull=False).exclude(pk__in=rows).values("item"))
    new_films.remove(batch, unwanted)
    _announce(batch, rated, listed)


def _announce(batch: RatingImport, rated: bool, listed: bool) -> None:
    if rated:
        changes.rater_changed(batch.user)
    elif listed:
        changes.list_changed(batch.user)


@transaction.atomic
def undo(batch: RatingImport) -> int:
    """Leave things as if it had never been applied.

    Returns how many of the ratings that it made or changed are not as it found them, because of the person's
    later changes or their other imports.
    """
    lock_at(batch, Status.APPLIED, Status.UNDONE)
    if batch.stage == Status.APPLIED:
        take_back(batch)
        if tags_and_adventure.remove(batch):
            changes.list_changed(batch.user)
        comparing.hide_private(batch, batch.rows.all())
        now = dict(batch.user.ratings.values_list("item", "stars"))
        found = batch.rows.filter(kind__in=WRITTEN, item__isnull=False).values_list("item", "old_stars")
        batch.counts["kept"] = sum(now.get(film) != stars for film, stars in found)
        batch.stage = Status.UNDONE
        batch.save(update_fields=["stage", "counts"])
    return batch.counts.get("kept", 0)


@transaction.atomic
def forget(batch: RatingImport) -> None:
    """Delete an import and its file. What it has brought stays, and can no longer be undone."""
    lock(batch.user)
    history = History(batch.user_id, batch.steps.values("item"))
    history.make_lasting(batch.pk)
    history.save_steps()
    user = batch.user
    steered = Steering.objects.filter(user=user), SteeredTag.objects.filter(steering=user.pk)
    for brought in (user.taggings.all(), user.added_films.all(), *lists.of(user).values(), *steered):
        sources.make_lasting(batch, brought)
    Job.objects.filter(rating_import=batch).delete()
    RatingImport.objects.filter(pk=batch.pk).delete()
