from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from recommender.progress import terminal_progress
from survey.management.base import SiteCommand
from survey.services.operations.backup import back_up


def summary(counts: dict[str, int]) -> str:
    films, people, ratings = (counts[f"survey.{name}"] for name in ("item", "user", "rating"))
    return f"{films:,} films, {people:,} people and {ratings:,} ratings"


class Command(SiteCommand):
    help = "Write all of the site's data to one file. The site can go on running."
    niceness = 10

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a new file, or an earlier backup")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with terminal_progress() as progress:
            counts = back_up(file, progress)
        self.stdout.write(f"Backed up {summary(counts)} to {file}.")
