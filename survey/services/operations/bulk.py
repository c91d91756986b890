"""Millions of rows in and out, in batches and without a model instance for each."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from django.conf import settings
from django.db import connection, models
from django.db.models.expressions import RawSQL

READ_ROWS = 50_000
WRITE_ROWS = 3_000
IN_VALUES = 900  # stock SQLite builds before 3.32 allow 999 parameters


def read_columns(rows: models.QuerySet[Any], **dtypes: Any) -> list[np.ndarray]:
    """The named numeric fields, one array each."""
    record = np.dtype(list(dtypes.items()))
    query, parameters = rows.values_list(*dtypes).query.sql_with_params()
    parts = [np.zeros(0, record)]
    # PostgreSQL would otherwise hand over a whole table at once. A pooler cannot keep a cursor open.
    in_chunks = not (rows.query.where or connection.settings_dict.get("DISABLE_SERVER_SIDE_CURSORS"))
    with connection.chunked_cursor() if in_chunks else connection.cursor() as cursor:
        cursor.execute(query, parameters)
        while batch := cursor.fetchmany(READ_ROWS):
            parts.append(np.array(batch, record))
    return [np.concatenate([part[name] for part in parts]) for name in dtypes]


def as_subquery(ids: np.ndarray) -> RawSQL:
    """The ids for an `__in` filter. They go as one parameter, because SQLite limits their number."""
    if connection.vendor == "postgresql":
        return RawSQL("SELECT unnest(%s::bigint[])", [ids.tolist()])
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(ids.tolist())])


def film_ids(rows: models.QuerySet[Any]) -> np.ndarray:
    return read_columns(rows, item_id=np.int64)[0]


def insert(
    model: type[models.Model],
    columns: Mapping[str, np.ndarray],
    unique: Sequence[str],
    update: Sequence[str] = (),
) -> None:
    """Insert rows of numbers. Where `unique` already exists, overwrite the `update` columns only."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    assignments = ", ".join(f'"{name}" = excluded."{name}"' for name in update)
    conflict = f"ON CONFLICT ({', '.join(unique)}) DO {f'UPDATE SET {assignments}' if update else 'NOTHING'}"
    start = f"INSERT INTO {model._meta.db_table} ({names})"
    values = [column.tolist() for column in columns.values()]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            kinds = {"b": "boolean", "f": "float8", "i": "bigint"}
            arrays = ", ".join(f"%s::{kinds[column.dtype.kind]}[]" for column in columns.values())
            literals = ["{" + ",".join(map(str, column)) + "}" for column in values]
            cursor.execute(f"{start} SELECT * FROM unnest({arrays}) {conflict}", literals)
        else:
            slots = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"{start} VALUES ({slots}) {conflict}", list(zip(*values, strict=True)))


def chunks(values: Iterable[Any], size: int = IN_VALUES) -> list[list[Any]]:
    """By default, no more in each than one query can name."""
    listed = list(values)
    return [listed[start : start + size] for start in range(0, len(listed), size)]


def batches(total: int, size: int = WRITE_ROWS) -> Iterator[slice]:
    """Slices to write in one short transaction each, pausing so that raters get SQLite's one write lock."""
    for start in range(0, total, size):
        began = time.monotonic()
        yield slice(start, min(start + size, total))
        # A site that has never been served has no raters to wait for.
        if connection.vendor == "sqlite" and start + size < total and settings.ADDRESS_FILE.exists():
            time.sleep((time.monotonic() - began) / 3)


def update(model: type[models.Model], column: str, ids: np.ndarray, values: np.ndarray) -> None:
    """Set one column to a value of its own in each row."""
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {model._meta.db_table} SET {column} = %s WHERE id = %s",
            list(zip(values.tolist(), ids.tolist(), strict=True)),
        )


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each pair of ids, ordered as the pairs are."""
    return (first.astype(np.int64) << 32) + second
