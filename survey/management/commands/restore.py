from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from recommender.progress import terminal_progress
from survey.management.base import SiteCommand
from survey.management.commands.backup import summary
from survey.services.backup import restore


class Command(SiteCommand):
    help = "Make the site's data that of a backup. If anything is wrong with the file, nothing changes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="written by `tagrec backup`")
        parser.add_argument("--replace", action="store_true", help="overwrite a site that holds data")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        with terminal_progress() as progress:
            counts = restore(file, progress, replace=replace)
        self.stdout.write(f"Restored {summary(counts)}. Everyone must log in again.")
