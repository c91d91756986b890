"""Looking through an import, and deciding its doubtful rows."""

from collections.abc import Iterable, Mapping

from django.db import transaction
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import ImportRow, Item, Job, RatingImport
from survey.services.rating_imports import writing
from survey.services.rating_imports.comparing import Kind, compare, lock, lock_at

Status = RatingImport.Status
MOST_CHOICES = 500  # at once


def current(batch: RatingImport) -> RatingImport:
    """The import, with its preview worked out again if the person has rated since."""
    if batch.stage == Status.PREVIEW and batch.compared_version != batch.user.version:
        with transaction.atomic():
            lock(batch.user)
            if RatingImport.objects.filter(pk=batch.pk, stage=Status.PREVIEW).exists():
                compare(batch, batch.rows.all())
    return batch


def rows_of(rows: Iterable[ImportRow]) -> list[tuple[ImportRow, list[Item]]]:
    """Each row with its candidates, in one query for them all."""
    rows = list(rows)
    films = Item.objects.in_bulk({pk for row in rows for pk in row.candidates or ()})
    return [(row, [films[pk] for pk in row.candidates or () if pk in films]) for row in rows]


@transaction.atomic
def choose(batch: RatingImport, choices: Mapping[int, int | None]) -> None:
    """Give doubtful rows, by id, one of their candidates or none. An applied import rates them at once."""
    if len(choices) > MOST_CHOICES:
        raise InputError(_("Decide at most %d rows at a time.") % MOST_CHOICES)
    lock_at(batch, Status.PREVIEW, Status.APPLIED)
    chosen = [pk for pk in choices.values() if pk]
    taken = dict(batch.rows.filter(item__in=chosen).values_list("item", "line"))
    # The latest first, so that it wins if two rows are given one film.
    doubtful = batch.rows.filter(pk__in=choices, kind=Kind.DOUBTFUL).order_by("-timestamp", "-pk")
    rows = rows_of(doubtful)
    if batch.rows.filter(pk__in=choices, candidates__isnull=False).count() < len(choices):
        raise InputError(_("One of those is not a doubtful row of this import."))
    for row, candidates in rows:
        film = choices[row.pk]
        if film is None:
            row.kind, row.reason = Kind.SKIPPED, "you chose none of the suggested films"
        elif film not in [candidate.pk for candidate in candidates]:
            raise InputError(_("That film was not suggested for “%s”.") % row.title)
        elif film in taken:
            row.kind, row.reason = Kind.SKIPPED, f"line {taken[film]} already rates that film"
        else:
            row.kind, row.reason, row.item_id, taken[film] = Kind.NEW, "", film, row.line
    ImportRow.objects.bulk_update([row for row, _films in rows], ["kind", "reason", "item"])
    decided = batch.rows.filter(pk__in=[row.pk for row, _films in rows])
    if batch.stage == Status.APPLIED:
        writing.write(batch, decided)
    else:
        compare(batch, batch.rows.all())


@transaction.atomic
def reopen(batch: RatingImport, row_id: int) -> None:
    """Take back a choice that has not been applied."""
    lock_at(batch, Status.PREVIEW)
    batch.rows.filter(pk=row_id, candidates__isnull=False).update(
        kind=Kind.DOUBTFUL, reason="you asked to look again", item=None, old_stars=None
    )
    compare(batch, batch.rows.all())


@transaction.atomic
def discard(batch: RatingImport) -> None:
    """Forget an import and its file. Ratings that it has made stay."""
    lock(batch.user)
    Job.objects.filter(rating_import=batch).delete()
    batch.delete()
