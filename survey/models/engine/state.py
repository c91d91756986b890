from datetime import timedelta

from django.db import models
from django.utils import timezone

from recommender import registry

WORKER_SILENCE = timedelta(seconds=30)  # six missed sweeps


class SiteState(models.Model):
    """One row: what has changed, and how much of that the published snapshot holds."""

    changes = models.BigIntegerField(default=0)
    # The changes that cannot wait for the debounce: films, tags, settings, and people leaving.
    catalogue_changes = models.BigIntegerField(default=0)

    snapshot = models.BigIntegerField(default=0)
    snapshot_folder = models.CharField(max_length=60, blank=True)
    snapshot_changes = models.BigIntegerField(default=-1)
    snapshot_catalogue_changes = models.BigIntegerField(default=-1)
    snapshot_at = models.DateTimeField(null=True)
    snapshot_seconds = models.FloatField(default=0)

    # Counted as each build begins, since one that the system kills cannot record its own failure.
    build_attempts = models.PositiveIntegerField(default=0, db_default=0)  # since the last success
    build_tried_at = models.DateTimeField(null=True)
    build_error = models.TextField(blank=True, db_default="")

    refresh_seen_at = models.DateTimeField(null=True)  # when shards were last queued, or one finished
    worker_seen_at = models.DateTimeField(null=True)

    chosen_algorithm = models.CharField(max_length=50, blank=True)
    parameters = models.JSONField(default=dict)  # algorithm name -> parameters

    tunings = models.JSONField(default=dict)  # algorithm name -> what it last found by tuning itself
    tuned_at = models.DateTimeField(null=True)
    tuned_ratings = models.BigIntegerField(default=0)

    @classmethod
    def load(cls) -> "SiteState":
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def change(cls, **values: object) -> None:
        if not cls.objects.update(**values):
            cls.load()
            cls.objects.update(**values)

    @property
    def default_algorithm(self) -> str:
        return self.chosen_algorithm if self.chosen_algorithm in registry.ALGORITHMS else registry.DEFAULT

    @property
    def has_worker(self) -> bool:
        return self.worker_seen_at is not None and timezone.now() - self.worker_seen_at < WORKER_SILENCE

    @property
    def catalogue_is_ahead(self) -> bool:
        return self.catalogue_changes != self.snapshot_catalogue_changes
