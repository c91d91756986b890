from argparse import ArgumentParser
from typing import Any

from recommender.errors import InputError
from survey.management.base import SiteCommand
from tagrec_site import serving, workers
from tagrec_site.supervisor import Supervisor


class Command(SiteCommand):
    help = "Run the Celery workers and their scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--concurrency",
            type=int,
            default=workers.BULK_CONCURRENCY,
            metavar="N",
            help="processes for rebuilds (default: %(default)s)",
        )

    def handle(self, *args: Any, concurrency: int, **options: Any) -> None:
        if concurrency < 1:
            raise InputError(f"--concurrency must be 1 or more, not {concurrency}.")
        serving.warm_up()
        supervisor = Supervisor(workers.jobs(concurrency))
        supervisor.run(started=lambda: print("The worker is running. Ctrl-C stops it.", flush=True))
