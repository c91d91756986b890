"""Finding whose stored results are stale, and handing them to the workers."""

from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone

from recommender.progress import Progress, silent
from survey.models import Job, User
from survey.models.engine.state import SiteState
from survey.services.engine import builds, results
from survey.services.operations import bulk, queue

SHARD_SIZE = 200
SHARD_PATIENCE = timedelta(seconds=60)
SWEPT_RATERS = 20


def sweep() -> None:
    """Queue whatever a lost message or a killed worker left undone."""
    SiteState.change(worker_seen_at=timezone.now())
    missed = User.objects.filter(source=None, built_version__lt=F("version")).order_by("-last_active")
    for user_id in missed.values_list("pk", flat=True)[:SWEPT_RATERS]:
        queue.send("refresh_rater", user_id)
    state = SiteState.load()
    if builds.is_due(state) and not builds.next_attempt(state):
        queue.send("rebuild_snapshot")
    elif state.refresh_seen_at is None or timezone.now() - state.refresh_seen_at > SHARD_PATIENCE:
        _send_shards()


def rebuild_if_due() -> None:
    if builds.rebuild_if_due():
        _send_shards()


def purge() -> None:
    """After an erasure, leave no snapshot or result that was made before it, even if the build fails."""
    builds.purge(results.drop_before)


def _send_shards() -> None:
    snapshot = SiteState.load().snapshot
    if shards := stale_shards(snapshot):
        SiteState.change(refresh_seen_at=timezone.now())
        for shard in shards:
            queue.send("refresh_shard", shard, snapshot)


def refresh_shard(user_ids: list[int], snapshot: int) -> None:
    state = SiteState.load()
    if state.snapshot != snapshot or state.catalogue_is_ahead:
        return  # the next snapshot brings its own shards, and must not wait behind these
    if results.refresh(user_ids):
        SiteState.change(refresh_seen_at=timezone.now())


def stale_shards(snapshot: int) -> list[list[int]]:
    """Everyone whose stored results are old, the recently active first."""
    ordered = results.stale_users(snapshot).order_by(F("last_active").desc(nulls_last=True), "pk")
    return bulk.chunks(ordered.values_list("pk", flat=True), SHARD_SIZE)


def rebuild_everything(progress: Progress = silent) -> int:
    """A new snapshot, then everyone's models and lists. Returns the number of people."""
    shards = stale_shards(builds.rebuild(progress).number)
    for done, shard in enumerate(shards, 1):
        results.refresh(shard)
        progress("Storing everyone's models and lists", done, len(shards))
    return User.objects.count()


def run_job(job: Job, progress: Progress) -> dict[str, Any]:
    return {"people": rebuild_everything(progress)}
