from argparse import ArgumentParser, Namespace
from typing import Any

from recommender.commands import recommend
from survey.management.base import SiteCommand


class Command(SiteCommand):
    """For `call_command` and Django's listing. `tagrec recommend` goes straight to the library."""

    help = recommend.HELP
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        recommend.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        recommend.run(Namespace(**options))
