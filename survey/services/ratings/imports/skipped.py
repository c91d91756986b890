"""Bringing in the rows that an import skipped before imports could add films.

Such a row kept its title, year, rating and date, but neither its ids nor whether it was a film.
"""

from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from recommender.readers.personal.layouts import IMDB, LETTERBOXD
from recommender.readers.personal.outcomes import settle
from recommender.readers.personal.rows import NO_RATING, About, Row
from survey.models import ImportRow, RatingImport, User
from survey.services.operations import bulk
from survey.services.ratings.imports import reading, writing
from survey.services.ratings.imports.comparing import Kind, compare, lock_at

Status = RatingImport.Status
_NONE_CHOSEN = "you chose none of the suggested films"
_RECOVERABLE = Q(kind=Kind.SKIPPED, batch__stage__in=[Status.PREVIEW, Status.APPLIED]) & (
    Q(reason__in=["not in the catalogue", _NONE_CHOSEN])
    | Q(reason=NO_RATING, file__iexact="diary.csv", batch__service=LETTERBOXD)
)


def kept(user: User) -> QuerySet[Any]:
    """Their imports, each with the number of its rows that are `recoverable`."""
    rows = ImportRow.objects.filter(_RECOVERABLE, batch=OuterRef("pk")).values("batch")
    count = Coalesce(Subquery(rows.annotate(count=Count("pk")).values("count")), 0)
    return user.rating_imports.select_related("job").annotate(recoverable=count)


@transaction.atomic
def bring_in(batch: RatingImport) -> list[int]:
    """They become part of the import, so its Undo takes them back too. Returns their ids."""
    lock_at(batch, Status.PREVIEW, Status.APPLIED)
    old = list(batch.rows.filter(_RECOVERABLE).order_by("pk"))
    if not old:
        return []
    rows = [_as_read(batch, row) for row in old]
    new = [reading.stored(outcome) for outcome in settle(rows, reading.catalogue(batch.user))]
    for before, row in zip(old, new, strict=True):
        row.pk, row.batch, row.note = before.pk, batch, before.note
        if before.reason == _NONE_CHOSEN and row.kind == Kind.DOUBTFUL and row.item_id:
            row.item, row.adds_film = None, False  # they have refused that film once
    ids = [row.pk for row in old]
    brought = batch.rows.filter(pk__in=bulk.as_subquery(np.array(ids)))
    brought.delete()
    ImportRow.objects.bulk_create(new)
    if batch.stage == Status.APPLIED:
        writing.write(batch, brought)
    else:
        compare(batch, batch.rows.all())
    return ids


def _as_read(batch: RatingImport, row: ImportRow) -> Row:
    return Row(
        row.file,
        row.line,
        row.title,
        year=row.year or 0,
        stars=row.stars or 0,
        time=row.timestamp,
        tags=tuple(row.tags or ()),
        about=About.RATING if row.stars else About.SEEN,
        fallback=row.file.lower() == "diary.csv",
        untitled=not row.year and row.title.removeprefix("tt").isdigit(),
        # IMDb's series and episodes were skipped for the same reason as its films, and are often the most.
        if_absent="this import did not keep whether it is a film" if batch.service == IMDB else "",
    )
