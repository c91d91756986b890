"""Celery tasks. Messages are only hints: the sweep finds in the database whatever was lost."""

import logging
import time
from datetime import timedelta
from typing import Any

from celery import Task, shared_task
from django.db.models import F
from django.dispatch import receiver
from django.utils import timezone

from survey.models import SiteState, User
from survey.services.catalogue import tmdb
from survey.services.catalogue.data_sets import uploads
from survey.services.engine import builds, changes, refresh
from survey.services.operations import housekeeping, jobs
from survey.services.taste import user_models

RATERS_QUEUE, BULK_QUEUE, JOBS_QUEUE = "raters", "bulk", "jobs"
SWEEP_SECONDS = 5
BROKER_REST_SECONDS = 15
SHARD_PATIENCE = timedelta(seconds=60)
SWEPT_RATERS = 20

logger = logging.getLogger(__name__)
_broker_failed_at = -float("inf")


@shared_task(expires=SWEEP_SECONDS)
def refresh_rater(user_id: int) -> None:
    if refresh.refresh([user_id]):
        for user in User.objects.filter(pk=user_id, source=None, built_version=F("version")):
            user_models.describe(user)


@shared_task
def refresh_shard(user_ids: list[int], snapshot: int) -> None:
    state = SiteState.load()
    if state.snapshot != snapshot or state.catalogue_is_ahead:
        return  # the next snapshot brings its own shards, and must not wait behind these
    if refresh.refresh(user_ids):
        SiteState.change(refresh_seen_at=timezone.now())


@shared_task(expires=SWEEP_SECONDS)
def rebuild_snapshot() -> None:
    if builds.rebuild_if_due():
        _fan_out(SiteState.load())


@shared_task(expires=SWEEP_SECONDS)
def run_job(job_id: int) -> None:
    jobs.run(job_id)


@shared_task(expires=4 * SWEEP_SECONDS)  # outlasts the raters' messages, so that no backlog starves it
def sweep() -> None:
    SiteState.change(worker_seen_at=timezone.now())
    tmdb.renew_or_expire()
    uploads.expire()
    housekeeping.tidy()
    for job_id in jobs.unattended():
        send(run_job, job_id)
    missed = User.objects.filter(source=None, built_version__lt=F("version")).order_by("-last_active")
    for user_id in missed.values_list("pk", flat=True)[:SWEPT_RATERS]:
        send(refresh_rater, user_id)
    state = SiteState.load()
    if builds.is_due(state) and not builds.next_attempt(state):
        send(rebuild_snapshot)
    elif state.refresh_seen_at is None or timezone.now() - state.refresh_seen_at > SHARD_PATIENCE:
        _fan_out(state)


def _fan_out(state: SiteState) -> None:
    if shards := refresh.stale_shards(state):
        SiteState.change(refresh_seen_at=timezone.now())
        for shard in shards:
            send(refresh_shard, shard, state.snapshot)


def route(name: str, *_: Any, **__: Any) -> dict[str, str]:
    """Celery's router. No rebuild holds up one person's refresh, and no long job holds up a rebuild."""
    queues = {refresh_rater.name: RATERS_QUEUE, sweep.name: RATERS_QUEUE, run_job.name: JOBS_QUEUE}
    return {"queue": queues.get(name, BULK_QUEUE)}


def send(task: Task, *arguments: Any) -> None:
    """Queue a task if the broker answers. After a failure, rest, so that raters do not each wait for it."""
    global _broker_failed_at
    if time.monotonic() - _broker_failed_at < BROKER_REST_SECONDS:
        return
    try:
        task.delay(*arguments)
    except Exception as error:
        _broker_failed_at = time.monotonic()
        logger.warning("The broker did not take %s (%s); the sweep will.", task.name, type(error).__name__)


@receiver(changes.rater_is_stale)
def _on_stale_rater(user_id: int, **_: Any) -> None:
    send(refresh_rater, user_id)


@receiver(changes.snapshot_is_stale)
def _on_stale_snapshot(**_: Any) -> None:
    send(rebuild_snapshot)


@receiver(jobs.job_is_waiting)
def _on_waiting_job(job_id: int, **_: Any) -> None:
    send(run_job, job_id)
