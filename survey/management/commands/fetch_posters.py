from typing import Any

from recommender.progress import terminal_progress
from survey.management.base import SiteCommand
from survey.services.catalogue import tmdb


class Command(SiteCommand):
    help = "Fill missing posters from TMDB, with the key in TAGREC_TMDB_KEY."

    def handle(self, *args: Any, **options: Any) -> None:
        with terminal_progress() as progress:
            counts = tmdb.fetch(progress=progress)
        self.stdout.write(tmdb.summary(counts))
