from typing import Any

from recommender.progress import terminal_progress
from survey.management.base import SiteCommand
from survey.services.engine.schedule import rebuild_everything


class Command(SiteCommand):
    help = "Rebuild the snapshot and everyone's models and lists, now."
    niceness = 10

    def handle(self, *args: Any, **options: Any) -> None:
        with terminal_progress() as progress:
            people = rebuild_everything(progress)
        self.stdout.write(f"Rebuilt the models and lists of {people:,} people.")
