from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from recommender.progress import terminal_progress
from survey.management.base import SiteCommand
from survey.management.commands.backup import summary
from survey.services.operations.backup import restore
from survey.services.people import roles


class Command(SiteCommand):
    help = "Make the site's data that of a backup. If anything is wrong with the file, nothing changes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="written by `tagrec backup`")
        parser.add_argument("--replace", action="store_true", help="overwrite a site that holds data")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        with terminal_progress() as progress:
            restored = restore(file, progress, replace=replace)
        self.stdout.write(f"Restored {summary(restored.rows)}. Everyone must log in again.")
        if restored.taken_back:
            listed = ", ".join(f"{kind} ({count:,})" for kind, count in restored.taken_back.items())
            self.stdout.write(f"These have happened here since the backup, and still hold: {listed}.")
            if not roles.admins().exists():
                self.stdout.write("No admin is left. `tagrec add_user NAME --admin` makes one.")
