"""Looking through an import, and deciding its doubtful rows."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Final, Literal, NamedTuple

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.readers.personal.outcomes import is_namesake
from survey.models import ImportRow, Item, RatingImport
from survey.services.engine import changes
from survey.services.ratings.imports import new_films, writing
from survey.services.ratings.imports.comparing import DECIDED, HAS_FILM, Kind, compare, lock, lock_at

Status = RatingImport.Status
MOST_CHOICES = 500  # at once
NEW_FILM: Final = "new"
Choice = int | Literal["new"] | None  # a candidate's id, a new film, or neither


class Shown(NamedTuple):
    row: ImportRow
    candidates: list[Item]
    can_add: bool  # whether it could be a new film


def current(batch: RatingImport) -> RatingImport:
    """The import, with its preview worked out again if the person has rated since."""
    if batch.stage == Status.PREVIEW and batch.compared_version != changes.version_of(batch.user):
        with suppress(InputError), transaction.atomic():  # another tab may have moved it on
            lock_at(batch, Status.PREVIEW)
            compare(batch, batch.rows.all())
    return batch


def coming(batch: RatingImport) -> dict[str, int]:
    """How many rows change something, by what they are about, with the doubtful that need no decision."""
    changing = ~Q(kind__in=[Kind.SKIPPED, Kind.UNCHANGED, Kind.DOUBTFUL]) | (HAS_FILM & Q(kind=Kind.DOUBTFUL))
    return dict(batch.rows.filter(changing).values_list("about").annotate(Count("pk")))


def rows_of(batch: RatingImport, rows: Iterable[ImportRow]) -> list[Shown]:
    """Each row with its candidates, in one query for them all."""
    rows = list(rows)
    offered = {pk for row in rows for pk in row.candidates or ()}
    films = Item.objects.visible_to(batch.user).in_bulk(offered)
    pairs = ((row, [films[pk] for pk in row.candidates or () if pk in films]) for row in rows)
    return [Shown(row, candidates, _can_add(row, candidates)) for row, candidates in pairs]


def _can_add(row: ImportRow, candidates: list[Item]) -> bool:
    facts = _facts(row)
    title, year = facts.get("title", ""), facts.get("year", 0)
    return bool(title or facts.get("imdb_number")) and not any(
        is_namesake(title, year, [film.title, *film.other_titles.splitlines()], film.year or 0)
        for film in candidates
    )


def _facts(row: ImportRow) -> dict[str, Any]:
    """A row from before imports added films has only its title and year."""
    return row.facts or new_films.fitted({"title": row.title, "year": row.year})


def doubted(batch: RatingImport) -> QuerySet[ImportRow]:
    """The rows that were offered for review, decided or not."""
    return batch.rows.filter(candidates__isnull=False)


@transaction.atomic
def choose(batch: RatingImport, choices: Mapping[int, Choice]) -> None:
    """Decide doubtful rows, by id. In an applied import, what each brings moves to its film at once."""
    if len(choices) > MOST_CHOICES:
        raise InputError(_("Decide at most %d rows at a time.") % MOST_CHOICES)
    lock_at(batch, Status.PREVIEW, Status.APPLIED)
    # The latest first, so that it wins if two rows are given one film.
    shown = rows_of(batch, doubted(batch).filter(pk__in=choices).order_by("-timestamp", "-pk"))
    if len(shown) < len(choices):
        raise InputError(_("One of those is not a doubtful row of this import."))
    films = {one.row.pk: _chosen(one, choices[one.row.pk]) for one in shown}
    rows = [one.row for one in shown if not _has(one.row, films[one.row.pk])]
    decided = batch.rows.filter(pk__in=[row.pk for row in rows])
    if batch.stage == Status.APPLIED:
        writing.take_back(batch, decided)
    batch.rows.filter(pk__in=choices).update(assumed=False)
    decided.update(item=None, adds_film=False, old_stars=None)
    holders = batch.rows.filter(DECIDED, item__in=[film for film in films.values() if isinstance(film, int)])
    taken = {(film, about): line for film, about, line in holders.values_list("item", "about", "line")}
    for row in rows:
        film = films[row.pk]
        row.kind, row.item_id, row.adds_film = Kind.SKIPPED, None, film == NEW_FILM
        if film is None:
            row.reason = "you chose to leave it out"
        elif film == NEW_FILM:
            row.kind, row.facts = Kind.NEW, _facts(row)
        elif (film, row.about) in taken:
            row.reason = f"line {taken[film, row.about]} already has that film"
        else:
            row.kind, row.item_id, taken[film, row.about] = Kind.NEW, film, row.line
    ImportRow.objects.bulk_update(rows, ["kind", "reason", "item", "adds_film", "facts"])
    if batch.stage == Status.APPLIED:
        writing.write(batch, decided)
    else:
        compare(batch, batch.rows.all())


def _has(row: ImportRow, film: Choice) -> bool:
    now = NEW_FILM if row.adds_film else row.item_id
    return row.kind != Kind.DOUBTFUL and film is not None and film == now


def _chosen(shown: Shown, choice: Choice) -> Choice:
    """A film's id is as it is now: it may have been merged since it was shown."""
    if choice == NEW_FILM and not shown.can_add:
        raise InputError(_("A new film could not be told from the one suggested for “%s”.") % shown.row.title)
    if not isinstance(choice, int):
        return choice
    film = Item.objects.known_as(choice).first()
    if not film or film not in shown.candidates:
        raise InputError(_("That film was not suggested for “%s”.") % shown.row.title)
    return film.pk


@transaction.atomic
def reopen(batch: RatingImport, row_id: int) -> None:
    """Mark a choice that has not been applied as undecided. It stands unless another is made."""
    lock_at(batch, Status.PREVIEW)
    doubted(batch).filter(pk=row_id).update(
        kind=Kind.DOUBTFUL, reason="you asked to look again", old_stars=None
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
