"""Bringing an older release's backup up to date, away from the site's own database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.utils import ConnectionHandler

from recommender.progress import Progress
from survey.services.operations.backup import tables, writing
from survey.services.operations.backup.archive import Archive, open_archive


@contextmanager
def up_to_date(archive: Archive, scratch: Path, progress: Progress) -> Iterator[Archive]:
    """Its rows as this release's migrations leave them."""
    loader = MigrationLoader(None)
    if unknown := sorted(archive.migrations - set(loader.disk_migrations)):
        raise archive.newer(f"it needs the migration {'.'.join(unknown[0])}")
    if archive.migrations == set(loader.graph.leaf_nodes()):
        yield archive
        return
    progress("Upgrading the backup", 0, 1)
    with _as_default_database(scratch / "upgrade.sqlite3"), (scratch / "upgraded").open("wb") as file:
        state = MigrationExecutor(connection).migrate(sorted(archive.migrations))
        if not set(tables.NATURAL_KEYS) <= set(tables.managed(state.apps)):
            raise archive.damaged("its list of migrations is incomplete")
        with connection.constraint_checks_disabled(), transaction.atomic():
            tables.replace_rows(
                archive, state.apps, lambda _, *counts: progress("Upgrading the backup", *counts)
            )
        call_command("migrate", verbosity=0, interactive=False)
        writing.write(file, lambda _, *counts: progress("Saving the upgraded rows", *counts))
    with open_archive(scratch / "upgraded") as upgraded:
        upgraded.path = archive.path  # for messages
        yield upgraded


@contextmanager
def _as_default_database(path: Path) -> Iterator[None]:
    """Make that file this thread's default database, so that no migration can reach the real one."""
    real = connections[DEFAULT_DB_ALIAS]
    options = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    stand_in = connections[DEFAULT_DB_ALIAS] = ConnectionHandler(options)[DEFAULT_DB_ALIAS]
    ContentType.objects.clear_cache()
    try:
        yield
    finally:
        stand_in.close()
        connections[DEFAULT_DB_ALIAS] = real
        ContentType.objects.clear_cache()
