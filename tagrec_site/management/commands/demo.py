from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.utils.crypto import salted_hmac

from recommender.readers import read_dataset
from recommender.simulation import with_simulated_raters
from survey.management.base import SiteCommand
from survey.models import User
from survey.services.catalogue.data_sets import import_dataset
from survey.services.people import accounts
from tagrec_site import serving, web
from tagrec_site.environment import DEMO_FOLDER

RATER, ADMIN = "demo", "admin"
SIMULATED_RATERS = 200


class Command(SiteCommand):
    help = "Serve a site of its own on this machine, with the bundled films and simulated raters."

    def add_arguments(self, parser: ArgumentParser) -> None:
        serving.add_port_option(parser)

    def execute(self, *args: Any, **options: Any) -> Any:
        if settings.DATA_DIR.name != DEMO_FOLDER:
            raise CommandError("Start it as `tagrec demo`, which keeps it apart from your real site.")
        return super().execute(*args, **options)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        with web.listen(serving.LOOPBACK, port) as listener:
            # The accounts come last, so a first start that was interrupted is finished by the next.
            if not User.objects.filter(username=RATER).exists():
                data = with_simulated_raters(read_dataset(settings.STARTER_CATALOGUE), SIMULATED_RATERS)
                import_dataset(data, "Simulated raters", simulated=True)
            address = serving.adopt_address(serving.LOOPBACK, listener)
            greeting = [
                f"The tagrec demo is at {address}/",
                f"  To rate films:      {_login(RATER)}",
                f"  To manage the site: {_login(ADMIN)}",
                f"The other raters are simulated. Your ratings are kept in {settings.DATA_DIR}",
            ]
            serving.run(listener, address, greeting)


def _login(name: str) -> str:
    user = User.objects.filter(username=name).first() or accounts.add_user(name, admin=name == ADMIN)
    # Drawn from this demo's generated key: the same at each start, so browsers stay logged in.
    password = salted_hmac("demo password", name, algorithm="sha256").hexdigest()[:12]
    if not (user.is_active and user.has_usable_password() and user.check_password(password)):
        user.set_password(password)
        user.is_active = True
        user.save()
    return f"username {name:<5}  password {password}"
