"""Celery tasks. Each is safe to run twice, late or never, since the database records what is left to do."""

from typing import Any

from celery import shared_task

from survey.services.catalogue import tmdb
from survey.services.catalogue.data_sets import uploads
from survey.services.catalogue.lookups import rounds
from survey.services.engine import results, schedule
from survey.services.engine.site import Site
from survey.services.operations import housekeeping, jobs, queue
from survey.services.taste import user_models

RATERS_QUEUE, BULK_QUEUE, JOBS_QUEUE = "raters", "bulk", "jobs"
SWEEP_SECONDS = 5


@shared_task(expires=SWEEP_SECONDS)
def refresh_rater(user_id: int) -> None:
    if results.refresh([user_id]) and (member := results.up_to_date_member(user_id)):
        user_models.describe(Site.current(), member)  # which stores their patterns


@shared_task
def refresh_shard(user_ids: list[int], snapshot: int) -> None:
    schedule.refresh_shard(user_ids, snapshot)


@shared_task(expires=SWEEP_SECONDS)
def rebuild_snapshot() -> None:
    schedule.rebuild_if_due()


@shared_task(expires=SWEEP_SECONDS)
def run_job(job_id: int) -> None:
    jobs.run(job_id)


@shared_task(expires=SWEEP_SECONDS)
def look_up_films() -> None:
    rounds.run()


@shared_task(expires=4 * SWEEP_SECONDS)  # outlasts the raters' messages, so that no backlog starves it
def sweep() -> None:
    schedule.sweep()
    for job_id in jobs.unattended():
        queue.send("run_job", job_id)
    if rounds.is_due():
        queue.send("look_up_films")
    tmdb.renew_or_expire()
    uploads.expire()
    housekeeping.tidy()


def route(name: str, *_: Any, **__: Any) -> dict[str, str]:
    """Celery's router. No rebuild holds up one person's refresh, and no long job holds up a rebuild."""
    queues = dict.fromkeys([refresh_rater.name, sweep.name], RATERS_QUEUE)
    queues |= dict.fromkeys([run_job.name, look_up_films.name], JOBS_QUEUE)
    return {"queue": queues.get(name, BULK_QUEUE)}
