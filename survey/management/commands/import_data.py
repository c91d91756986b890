import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from recommender.progress import terminal_progress
from recommender.readers import DEFAULT_FILMS, data_set_name
from recommender.readers.datasets import sample
from recommender.readers.datasets.download import DATA_SETS, download
from survey.management.base import SiteCommand
from survey.services.catalogue.data_sets import import_dataset
from survey.services.catalogue.data_sets.reading import read_for_site

STARTER = "starter"


def number_or_all(text: str) -> int:
    return sys.maxsize if text == "all" else int(text)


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
            type=number_or_all,
            metavar="N|all",
            help=f"how many of the best-known films to take (default: {sample.FILMS} of a large data set, "
            f"{DEFAULT_FILMS} of IMDb's files, otherwise all)",
        )
        parser.add_argument(
            "--raters",
            type=number_or_all,
            metavar="N|all",
            help=f"how many raters to take, favouring recent ones (default: enough for {sample.RATINGS} "
            "ratings of a large data set, otherwise all)",
        )
        raters = parser.add_mutually_exclusive_group()
        raters.add_argument(
            "--update",
            default="",
            metavar="NAME",
            help="its raters are those imported as NAME: replace their changed ratings",
        )
        raters.add_argument(
            "--new-raters", action="store_true", help="its raters are not the earlier ones whom they resemble"
        )

    def handle(
        self,
        *args: Any,
        path: str,
        films: int | None,
        raters: int | None,
        update: str,
        new_raters: bool,
        **options: Any,
    ) -> None:
        location = Path(path)
        by_name = not location.exists()
        if by_name and path in DATA_SETS:
            self.stdout.write(DATA_SETS[path].terms)
        with terminal_progress() as progress, tempfile.TemporaryDirectory() as downloads:
            if by_name and path == STARTER:
                location = settings.STARTER_CATALOGUE
            elif by_name and path in DATA_SETS:
                location = download(path, Path(downloads), progress, settings.GROUPLENS_URL)
            reading = read_for_site(location, progress, films, raters)
            name = data_set_name(location).removesuffix(".zip")
            report = import_dataset(
                reading.data,
                name,
                progress,
                terms=reading.terms,
                update=update,
                new_raters=new_raters,
                little_known=reading.little_known,
            )
        for sentence in reading.skipped:
            self.stdout.write(sentence)
        if reading.sampled:
            self.stdout.write(f"{reading.sampled} --films and --raters choose otherwise.")
        if report.shelf_notes:
            self.stdout.write(
                f"Left out {report.shelf_notes:,} tags that are shelf notes, such as 'own' or 'seen 2006'. "
                "They are among the hidden tags in the admin, where an editor can show any of them again."
            )
        if report.source:
            self.stdout.write(f"Its raters are kept as {report.source!r}.")
        self.stdout.write(
            f"Added {report.films:,} films ({report.films_matched:,} were already here), "
            f"{report.film_tags:,} film tags, {report.raters:,} raters, {report.ratings:,} ratings "
            f"and {report.taggings:,} tags by raters."
        )
