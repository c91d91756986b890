"""Looking through an import, and deciding its doubtful rows."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import ImportRow, Item, RatingImport
from survey.services.engine import changes
from survey.services.ratings.imports import writing
from survey.services.ratings.imports.comparing import Kind, compare, lock, lock_at

Status = RatingImport.Status
MOST_CHOICES = 500  # at once


def current(batch: RatingImport) -> RatingImport:
    """The import, with its preview worked out again if the person has rated since."""
    if batch.stage == Status.PREVIEW and batch.compared_version != changes.version_of(batch.user):
        with suppress(InputError), transaction.atomic():  # another tab may have moved it on
            lock_at(batch, Status.PREVIEW)
            compare(batch, batch.rows.all())
    return batch


def rows_of(rows: Iterable[ImportRow]) -> list[tuple[ImportRow, list[Item]]]:
    """Each row with its candidates, in one query for them all."""
    rows = list(rows)
    films = Item.objects.in_bulk({pk for row in rows for pk in row.candidates or ()})
    return [(row, [films[pk] for pk in row.candidates or () if pk in films]) for row in rows]


def doubted(batch: RatingImport) -> QuerySet[ImportRow]:
    """The rows that were offered for review, decided or not."""
    return batch.rows.filter(candidates__isnull=False)


@transaction.atomic
def choose(batch: RatingImport, choices: Mapping[int, int | None]) -> None:
    """Give doubtful rows, by id, one of their candidates or none. An applied import rates them at once."""
    if len(choices) > MOST_CHOICES:
        raise InputError(_("Decide at most %d rows at a time.") % MOST_CHOICES)
    lock_at(batch, Status.PREVIEW, Status.APPLIED)
    # The latest first, so that it wins if two rows are given one film.
    rows = list(doubted(batch).filter(pk__in=choices).order_by("-timestamp", "-pk"))
    if len(rows) < len(choices):
        raise InputError(_("One of those is not a doubtful row of this import."))
    films = {row.pk: _chosen(row, choices[row.pk]) for row in rows}
    rows = [row for row in rows if row.item_id is None or row.item_id != films[row.pk]]
    decided = batch.rows.filter(pk__in=[row.pk for row in rows])
    if batch.stage == Status.APPLIED and (rated := decided.exclude(item=None).first()):
        raise InputError(
            _("“%(title)s” has already been imported as %(film)s.")
            % {"title": rated.title, "film": rated.item}
        )
    decided.update(item=None, old_stars=None)
    taken = dict(batch.rows.filter(item__in=filter(None, films.values())).values_list("item", "line"))
    for row in rows:
        row.kind, row.item_id, film = Kind.SKIPPED, None, films[row.pk]
        if film is None:
            row.reason = "you chose none of the suggested films"
        elif film in taken:
            row.reason = f"line {taken[film]} already rates that film"
        else:
            row.kind, row.item_id, taken[film] = Kind.NEW, film, row.line
    ImportRow.objects.bulk_update(rows, ["kind", "reason", "item"])
    if batch.stage == Status.APPLIED:
        writing.write(batch, decided)
    else:
        compare(batch, batch.rows.all())


def _chosen(row: ImportRow, choice: int | None) -> int | None:
    """The film's id now: it may have been merged since it was shown."""
    if choice is None:
        return None
    film = Item.objects.known_as(choice).values_list("pk", flat=True).first()
    if film not in (row.candidates or ()):
        raise InputError(_("That film was not suggested for “%s”.") % row.title)
    return film


@transaction.atomic
def reopen(batch: RatingImport, row_id: int) -> None:
    """Take back a choice that has not been applied."""
    lock_at(batch, Status.PREVIEW)
    doubted(batch).filter(pk=row_id).update(
        kind=Kind.DOUBTFUL, reason="you asked to look again", item=None, old_stars=None
    )
    compare(batch, batch.rows.all())


@transaction.atomic
def replace_newer(batch: RatingImport, wanted: bool) -> None:
    """Whether the file's ratings replace those that the person gave later."""
    lock_at(batch, Status.PREVIEW)
    batch.replace_newer = wanted
    batch.save(update_fields=["replace_newer"])
    compare(batch, batch.rows.all())


@transaction.atomic
def discard(batch: RatingImport) -> None:
    """Forget an import that has nothing to undo."""
    lock(batch.user)
    if RatingImport.objects.filter(pk=batch.pk, stage=Status.APPLIED).exists():
        raise InputError(_("These ratings have been imported in the meantime. Undo takes them back."))
    writing.forget(batch)
