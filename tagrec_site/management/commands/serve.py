from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from survey.management.base import SiteCommand
from survey.models import Item, User
from survey.services.people import first_run
from tagrec_site import serving, web


class Command(SiteCommand):
    help = "Migrate the database and serve the site. Without REDIS_URL, run its worker too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default=serving.LOOPBACK, metavar="H", help="default: %(default)s")
        serving.add_port_option(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        host = host.strip("[]")
        with web.listen(host, port) as listener:
            address = serving.adopt_address(host, listener)
            greeting = [f"tagrec is at {address}/"]
            if serving.has_public_address():
                greeting.append(f"Its public address is {settings.SITE_URL}/")
            elif serving.is_everywhere(listener):
                greeting.append(
                    "Other machines are refused until TAGREC_URL is the address that people will type, "
                    f"such as TAGREC_URL=http://films.example.org:{listener.getsockname()[1]}"
                )
            if settings.REDIS_URL:
                greeting.append("REDIS_URL is set, so run `tagrec worker` beside this.")
            serving.run(listener, address, greeting + _first_steps())


def _first_steps() -> list[str]:
    if link := first_run.new_link():
        return [
            "",
            "To set up your site, open this link. It works once, and only until tagrec is started again.",
            "",
            f"  {link}",
            "",
        ]
    steps = []
    if not User.objects.filter(is_superuser=True, is_active=True).exists():
        steps.append("  tagrec add_user NAME --admin    prints a link at which you set your password")
    if not Item.objects.exists():
        steps.append(
            "  tagrec import_data starter      the bundled films; or name a data set's folder or zip"
        )
    return ["To finish setting up, run in another terminal:", *steps] if steps else []
