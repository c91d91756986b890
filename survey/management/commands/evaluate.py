from argparse import ArgumentParser, Namespace
from typing import Any

from recommender.commands import evaluate
from survey.management.base import SiteCommand
from survey.services.catalogue.data_export import read_shareable


class Command(SiteCommand):
    help = evaluate.HELP

    def add_arguments(self, parser: ArgumentParser) -> None:
        evaluate.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["path"]:
            evaluate.run(Namespace(**options))
        else:
            evaluate.run_on(read_shareable, "this site", Namespace(**options))
