from argparse import ArgumentParser
from typing import Any

from survey.management.base import SiteCommand
from survey.services.people import accounts


class Command(SiteCommand):
    help = "Print a new API token for an account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        self.stdout.write(accounts.issue_token(accounts.find_account(name), "Command line"))
