"""Which imports brought a tag, a list's entry or a film: their `added_by_imports`.

It goes when the last of them is undone. One with none is the person's own, and no undo touches it.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet

from survey.models import RatingImport
from survey.services.operations import bulk


def share(batch: RatingImport, rows: QuerySet[Any], ids: Collection[int | None] | None = None) -> None:
    """This import brings these too, or those of them with these ids."""
    others = {pk: imports for pk, imports in _imported(rows).items() if batch.pk not in imports}
    _store(rows, {pk: [*imports, batch.pk] for pk, imports in others.items() if ids is None or pk in ids})


def withdraw(batch: RatingImport, rows: QuerySet[Any]) -> list[int]:
    """Returns the ids of those that no other import brought, for the caller to delete."""
    others = {
        pk: [other for other in imports if other != batch.pk]
        for pk, imports in _imported(rows).items()
        if batch.pk in imports
    }
    _store(rows, {pk: imports for pk, imports in others.items() if imports})
    return [pk for pk, imports in others.items() if not imports]


def remove(batch: RatingImport, rows: QuerySet[Any]) -> bool:
    """Withdraw and delete. Returns whether any went."""
    gone = withdraw(batch, rows)
    for ids in bulk.chunks(gone):
        rows.model.objects.filter(pk__in=ids).delete()
    return bool(gone)


def make_lasting(batch: RatingImport, rows: QuerySet[Any]) -> None:
    _store(rows, {pk: [] for pk, imports in _imported(rows).items() if batch.pk in imports})


def _imported(rows: QuerySet[Any]) -> dict[int, list[int]]:
    return dict(rows.filter(added_by_imports__isnull=False).values_list("pk", "added_by_imports"))


def _store(rows: QuerySet[Any], imports: dict[int, list[int]]) -> None:
    alike = defaultdict(list)
    for pk, batches in imports.items():
        alike[tuple(batches)].append(pk)
    for same, pks in alike.items():
        for ids in bulk.chunks(pks):
            rows.model.objects.filter(pk__in=ids).update(added_by_imports=list(same) or None)
