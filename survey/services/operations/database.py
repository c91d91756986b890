from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from survey.models.ratings.derived import VIEWS
from survey.services.operations.locks import exclusive


def bring_up_to_date() -> None:
    """Create or migrate the database, if need be."""
    with exclusive("migrate"):
        executor = MigrationExecutor(connection)
        pending = executor.migration_plan(executor.loader.graph.leaf_nodes())
        if pending or not set(VIEWS) <= set(connection.introspection.table_names(include_views=True)):
            call_command("migrate", verbosity=0, interactive=False)
