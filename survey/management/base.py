import os
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError

from recommender.errors import InputError
from survey.services.operations.database import bring_up_to_date


class SiteCommand(BaseCommand):
    """Creates the database if need be, and reports mistakes in one line."""

    requires_system_checks: list[str] = []
    needs_database = True
    niceness = 0  # long work raises it, so that a running site's pages come first

    def run_from_argv(self, argv: list[str]) -> None:
        os.nice(self.niceness)
        super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_database:
                bring_up_to_date()
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except OperationalError as error:
            raise CommandError(f"The database failed: {' '.join(str(error).split())}") from error
