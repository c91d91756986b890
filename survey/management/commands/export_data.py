from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from recommender.progress import terminal_progress
from recommender.readers.datasets import terms
from survey.management.base import SiteCommand
from survey.services.catalogue.data_export import imported_terms, write_dataset


class Command(SiteCommand):
    help = "Write the site's films, ratings and public tags as a pseudonymised data set."
    niceness = 10

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        with terminal_progress() as progress:
            write_dataset(folder, progress)
        self.stdout.write(f"Wrote the data set to {folder}.")
        if names := ", ".join(dict.fromkeys(name for name, _text in imported_terms())):
            self.stdout.write(f"It holds imported data ({names}). Read its {terms.FILE} before you share it.")
