"""Making a backup of a running site."""

import base64
import json
import os
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from recommender.errors import InputError
from recommender.progress import Progress, silent
from recommender.writers.output import replacing
from survey.services.operations.backup import archive, leftovers, tables

PART_ROWS = 20_000
FEWER_PART_ROWS = {"BinaryField": 200, "JSONField": 1000, "TextField": 1000}  # these make rows long


def back_up(path: Path, progress: Progress = silent) -> dict[str, int]:
    """Write the file, whole or not at all. Returns each table's number of rows."""
    try:
        _check_target(path)
        with leftovers.exclusively(), replacing(path) as draft:
            leftovers.note_draft(draft)
            # A new file, so that there is no moment at which someone else could open it.
            draft.unlink()
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                counts = write(file, progress)
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return counts


def _check_target(path: Path) -> None:
    """A slip of the hand must not replace the database, a key or a data set."""
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        with suppress(InputError):
            if path.is_file():
                with archive.open_archive(path):
                    return
        raise InputError(f"{path} exists and is not a backup. Give another name.")
    if path.resolve().is_relative_to(settings.MEDIA_ROOT):
        raise InputError(f"A restore empties {settings.MEDIA_ROOT}. Put the backup elsewhere.")


def write(file: IO[bytes], progress: Progress) -> dict[str, int]:
    chosen, done = tables.backed_up(apps), 0
    uploads: set[str] = set()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as members:
        with _one_moment():
            made, migrations = timezone.now(), MigrationLoader(connection).graph.leaf_nodes()
            counts = {label: model._base_manager.count() for label, model in chosen.items()}
            for label, model in chosen.items():
                for number, rows in enumerate(_parts(model)):
                    text = json.dumps(rows, separators=(",", ":"), default=_as_text, check_circular=False)
                    members.writestr(archive.part_name(label, number), text)
                    progress("Backing up", done := done + len(rows), sum(counts.values()))
                for name, field in tables.fields(model).items():
                    if isinstance(field, models.FileField):
                        uploads.update(filter(None, model._base_manager.values_list(name, flat=True)))
        manifest = {
            "format": archive.FORMAT,
            "version": archive.VERSION,
            "made": made.isoformat(timespec="seconds"),
            "migrations": migrations,
            "tables": {
                label: {"columns": list(tables.fields(model)), "rows": counts[label]}
                for label, model in chosen.items()
            },
            "files": [name for name in sorted(uploads) if _add_upload(members, name)],
        }
        members.writestr(archive.MANIFEST, json.dumps(manifest, indent=1))
    return counts


@contextmanager
def _one_moment() -> Iterator[None]:
    """Every read sees the same state, and no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic(durable=True), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # atomic() would take SQLite's one write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _parts(model: type[models.Model]) -> Iterator[list[tuple[Any, ...]]]:
    fields = tables.fields(model)
    size = min(FEWER_PART_ROWS.get(field.get_internal_type(), PART_ROWS) for field in fields.values())
    rows = model._base_manager.order_by().values_list(*fields).iterator(size)
    while part := list(islice(rows, size)):
        yield part


def _as_text(value: object) -> str:
    """As the field's to_python() reads it."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _add_upload(members: zipfile.ZipFile, name: str) -> bool:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:  # its job has finished with it since the rows were read
        return False
    with source, members.open(archive.file_name(name), "w", force_zip64=True) as target:
        shutil.copyfileobj(source, target)
    return True
