import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from recommender.download import DATA_SETS, download
from recommender.progress import terminal_progress
from recommender.readers import DEFAULT_FILMS, read_dataset
from survey.management.base import SiteCommand
from survey.services.importing import import_dataset

STARTER = "starter"


class Command(SiteCommand):
    help = "Bring a data set into the site. Running it again changes nothing."
    niceness = 10

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            metavar="PATH",
            help=f"a folder, a zip, '{STARTER}' (the bundled films), or a download: {', '.join(DATA_SETS)}",
        )
        parser.add_argument(
            "--films",
            type=int,
            metavar="N",
            help=f"how many of the best-known films to take from IMDb's files (default: {DEFAULT_FILMS})",
        )

    def handle(self, *args: Any, path: str, films: int | None, **options: Any) -> None:
        location = Path(path)
        by_name = not location.exists()
        if by_name and path in DATA_SETS:
            self.stdout.write(DATA_SETS[path].terms)
        with terminal_progress() as progress, tempfile.TemporaryDirectory() as downloads:
            if by_name and path == STARTER:
                location = settings.STARTER_CATALOGUE
            elif by_name and path in DATA_SETS:
                location = download(path, Path(downloads), progress, settings.GROUPLENS_URL)
            data = read_dataset(location, progress, films=films)
            report = import_dataset(data, location.resolve().name.removesuffix(".zip"), progress)
        self.stdout.write(
            f"Added {report.films:,} films ({report.films_matched:,} were already here), "
            f"{report.film_tags:,} film tags, {report.raters:,} raters, {report.ratings:,} ratings "
            f"and {report.taggings:,} tags by raters."
        )
