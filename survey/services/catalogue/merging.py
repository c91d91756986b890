"""Pointing every row that names one film or tag at another. Tables are found from the model's relations."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Exists, Model, OuterRef, Q, UniqueConstraint
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item, Tag, User
from survey.services.engine import changes
from survey.services.operations.locks import exclusive
from survey.services.ratings import imports
from survey.services.ratings.locking import hold_members

MOST_AT_ONCE = 50
Row = TypeVar("Row", bound=Model)


@contextmanager
def merging(keep: Row, others: Iterable[Row]) -> Iterator[tuple[Row, list[Row]]]:
    """Yields them as they now stand, locked, in a transaction."""
    ids = sorted({other.pk for other in others} - {keep.pk})
    if not 0 < len(ids) < MOST_AT_ONCE:
        raise InputError(_("Choose from 2 to %(most)d to merge.") % {"most": MOST_AT_ONCE})
    # An import holds ids that it looked up when it began.
    with exclusive("import", wait=False) as free:
        if not free:
            raise InputError(_("An import or another merge is running. Try again when it has finished."))
        with transaction.atomic():
            # Members first: each locks their own row before they write one that names a film or tag.
            hold_members()
            rows = type(keep)._default_manager.select_for_update().order_by("pk").in_bulk([keep.pk, *ids])
            if len(rows) <= len(ids):
                raise InputError(_("One of them has been merged or deleted in the meantime."))
            yield rows[keep.pk], [rows[pk] for pk in ids]
            changes.catalogue_changed()


def keys_to(model: type[Model]) -> list[Any]:
    """Every foreign key to it in a real table, those of many-to-many tables included."""
    relations: Any = model._meta.get_fields(include_hidden=True)
    return [
        relation.field
        for relation in relations
        if relation.auto_created
        and not relation.concrete
        and not relation.many_to_many
        and relation.related_model._meta.managed
    ]


def absorb(keep: Row, other: Row) -> None:
    """Move all of `other`'s rows to `keep`, and delete it."""
    if isinstance(keep, Item | Tag):
        imports.before_merge(keep, other)
    people: set[int] = set()
    for key in keys_to(type(keep)):
        moving = key.model._base_manager.filter(**{key.name: other}).order_by()
        for field in key.model._meta.concrete_fields:
            # Steering's primary key is its user's.
            if field.is_relation and User in (field.related_model, field.target_field.related_model):
                people.update(moving.values_list(field.name, flat=True).distinct())
        for names, condition in _unique_with(key):
            _drop_clashes(key, names, condition, keep, other)
        moving.update(**{key.name: keep})
    other.delete()
    changes.raters_changed(list(filter(None, people)))


def _unique_with(key: Any) -> list[tuple[set[str], Q]]:
    """For each rule of uniqueness that involves the key: its other fields, and the rows that it binds."""
    options = key.model._meta
    rules = [(names, Q()) for names in options.unique_together]
    rules += [
        (rule.fields, rule.condition or Q())
        for rule in options.constraints
        if isinstance(rule, UniqueConstraint)
    ]
    rules += [([key.name], Q())] if key.unique else []
    return [(set(names) - {key.name}, condition) for names, condition in rules if key.name in names]


def _drop_clashes(key: Any, names: set[str], condition: Q, keep: Model, other: Model) -> None:
    """Of two rows that would become the same, the later stays; if that is unknown, the survivor's."""
    rows = key.model._base_manager.filter(condition)
    ours, theirs = rows.filter(**{key.name: keep}), rows.filter(**{key.name: other})
    twin = {name: OuterRef(name) for name in names}
    if any(field.name == "timestamp" for field in key.model._meta.concrete_fields):
        ours.filter(Exists(theirs.filter(**twin, timestamp__gt=OuterRef("timestamp")))).delete()
    theirs.filter(Exists(ours.filter(**twin))).delete()
