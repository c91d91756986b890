"""Which tables a backup holds, and putting their rows back."""

from collections.abc import Callable, Sequence
from typing import Any

from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection
from django.db.models import Field, Model

from recommender.errors import InputError
from recommender.progress import Progress
from survey.services.operations.backup.archive import Archive

# Computed again, or of use to the running site alone. A restore empties them.
LEFT_OUT = {
    "sessions.session",
    "survey.attempt",
    "survey.storedlist",
    "survey.storedmodel",
    "survey.storedpatterns",
}
# Each database numbers these itself and processes remember the numbers, so rows are matched by name.
NATURAL_KEYS = {
    "contenttypes.contenttype": ("app_label", "model"),
    "auth.permission": ("content_type_id", "codename"),
}
# Kinds of field whose JSON values go into the database as they are.
PLAIN: dict[str, set[type]] = {
    "AutoField": {int},
    "IntegerField": {int},
    "FloatField": {int, float},
    "BooleanField": {bool},
    "CharField": {str},
    "TextField": {str},
}

Tables = dict[str, type[Model]]
NewIds = dict[str, dict[int, int]]


def managed(apps: Apps) -> Tables:
    metas = ((model, model._meta) for model in apps.get_models(include_auto_created=True))
    return {meta.label_lower: model for model, meta in metas if meta.managed and not meta.proxy}


def backed_up(apps: Apps) -> Tables:
    return {label: model for label, model in managed(apps).items() if label not in LEFT_OUT}


def fields(model: type[Model]) -> dict[str, Field]:
    return {field.attname: field for field in model._meta.local_concrete_fields if not field.generated}


def replace_rows(archive: Archive, apps: Apps, progress: Progress) -> None:
    """Call it in a transaction, on a database at the archive's migrations."""
    tables = managed(apps)
    for label in sorted(set(archive.columns) | set(backed_up(apps))):
        if label not in tables or sorted(archive.columns.get(label, [])) != sorted(fields(tables[label])):
            raise archive.damaged(f"the table {label} is not as its migrations describe it")
    emptied = [model._meta.db_table for label, model in tables.items() if label not in NATURAL_KEYS]
    with connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), emptied):
            cursor.execute(statement)
    new_ids: NewIds = {}
    done, total = 0, sum(archive.counts.values())
    try:
        for label in dict.fromkeys([*NATURAL_KEYS, *archive.columns]):
            model, new_ids[label] = tables[label], {}
            columns = [fields(model)[name] for name in archive.columns[label]]
            for part in archive.parts(label):
                given = zip(columns, zip(*part, strict=True), strict=True)
                rows = list(zip(*(_prepared(*column, new_ids) for column in given), strict=True))
                if label in NATURAL_KEYS:
                    new_ids[label] |= _match(model, archive.columns[label], rows)
                else:
                    _insert(model, columns, rows)
                progress("Restoring", done := done + len(rows), total)
    except (
        DataError,
        IntegrityError,
        ValidationError,
        KeyError,
        TypeError,
        ValueError,
        OverflowError,
    ) as error:
        raise _refusal(archive, label, error) from error
    try:
        connection.check_constraints()
    except IntegrityError as error:
        raise _refusal(archive, "a table", error) from error
    if connection.vendor == "postgresql":
        _advance_sequences(tables)


def _advance_sequences(tables: Tables) -> None:
    """Past the restored ids. Never back, since a failed restore would not undo that."""
    with connection.cursor() as cursor:
        for meta in (model._meta for model in tables.values() if model._meta.auto_field):
            sequence, key = f"pg_get_serial_sequence('{meta.db_table}', '{meta.pk.column}')", meta.pk.column
            cursor.execute(
                f"SELECT setval({sequence}, greatest(max({key}), nextval({sequence})))"
                f" FROM {meta.db_table} HAVING count(*) > 0"
            )


def _refusal(archive: Archive, table: str, error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    cause = str(error).partition("\n")[0].rstrip(".")  # further lines quote the row
    return InputError(f"{archive.path} has a row in {table} that this database cannot take: {cause}.")


def _prepared(field: Field, values: Sequence[Any], new_ids: NewIds) -> Sequence[Any]:
    target: Any = field
    while target.is_relation:
        target = target.target_field
    kind = target.get_internal_type()
    allowed = next((types for ending, types in PLAIN.items() if kind.endswith(ending)), None)
    convert: Callable[[Any], Any]
    if target is not field and target.model._meta.label_lower in NATURAL_KEYS:
        convert = new_ids[target.model._meta.label_lower].__getitem__
    elif allowed is None:
        convert = lambda value: target.get_db_prep_save(target.to_python(value), connection)  # noqa: E731
    elif set(map(type, values)) <= allowed | {type(None)}:
        return values
    else:
        raise TypeError(f"{field.name} holds the wrong kind of value")
    return [None if value is None else convert(value) for value in values]


def _match(model: type[Model], columns: list[str], rows: list[tuple[Any, ...]]) -> dict[int, int]:
    ids = {}
    for row in rows:
        values = dict(zip(columns, row, strict=True))
        old_id, key = values.pop("id"), {name: values[name] for name in NATURAL_KEYS[model._meta.label_lower]}
        ids[old_id] = model._base_manager.get_or_create(values, **key)[0].pk
    return ids


def _insert(model: type[Model], columns: list[Field], rows: list[tuple[Any, ...]]) -> None:
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(quote(str(field.column)) for field in columns)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(columns))})", rows)
