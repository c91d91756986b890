from argparse import ArgumentParser
from typing import Any

from survey.management.base import SiteCommand
from survey.services.people import accounts


class Command(SiteCommand):
    help = "Print a link at which the owner of an existing account sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        user = accounts.find_account(name)
        link = accounts.set_password_link(user)
        self.stdout.write(f"Set the password of {user.username} within three days at:")
        self.stdout.write(link)
