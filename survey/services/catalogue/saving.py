"""Saving and deleting films, tags and genres as they are given."""

from django.db import transaction
from django.db.models import QuerySet

from survey.models import Genre, Item, Tag
from survey.services.engine import changes


@transaction.atomic
def save(row: Item | Tag | Genre) -> None:
    row.save()
    changes.catalogue_changed()


@transaction.atomic
def delete(rows: QuerySet[Item] | QuerySet[Tag] | QuerySet[Genre]) -> None:
    rows.delete()
    changes.catalogue_changed()
