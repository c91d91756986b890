from argparse import ArgumentParser
from typing import Any

from survey.management.base import SiteCommand
from survey.services.people import accounts


class Command(SiteCommand):
    help = "Create an account and print the link at which its owner sets a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        role = parser.add_mutually_exclusive_group()
        role.add_argument("--admin", action="store_true", help="let it manage the site")
        role.add_argument("--editor", action="store_true", help="let it edit films, genres and tags")
        parser.add_argument("--email", default="", help="where password resets go")

    def handle(self, *args: Any, name: str, admin: bool, editor: bool, email: str, **options: Any) -> None:
        user = accounts.add_user(name, admin=admin, editor=editor, email=email)
        self.stdout.write(f"Created {user.username}. Set the password within three days at:")
        self.stdout.write(accounts.set_password_link(user))
