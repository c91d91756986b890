"""Queuing and running background jobs."""

import logging
import time
from contextlib import AbstractContextManager
from functools import partial
from typing import IO, Any

from django.core.files import File
from django.db import OperationalError, transaction
from django.db.models import F
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.progress import Progress
from survey.models import Job, User
from survey.services.operations import queue
from survey.services.operations.locks import exclusive

# Kind -> function(job, progress) returning the result as JSON. Each must be safe to run again after a crash.
HANDLERS: dict[str, str] = {
    "import_ratings": "survey.services.ratings.imports.reading.run_job",
    "finish_erasure": "survey.services.people.erasure.run_job",
    "remove_unused_films": "survey.services.catalogue.member_films.run_removal",
    "export_data": "survey.services.catalogue.data_export.run_job",
    "rebuild": "survey.services.engine.schedule.run_job",
    "choose_algorithm": "survey.services.engine.algorithm_choice.run_job",
    "evaluate": "survey.services.studies.evaluation.run_job",
    "mail_invitations": "survey.services.people.mailing.send_invitations",
    "mail_reminders": "survey.services.people.mailing.send_reminders",
    "mail_password_reset": "survey.services.people.password_reset.run_job",
    "preview_data": "survey.services.catalogue.data_sets.uploads.run_preview",
    "import_data": "survey.services.catalogue.data_sets.uploads.run_import",
    "fetch_posters": "survey.services.catalogue.tmdb.run_job",
}
MOST_ATTEMPTS = 3
REPORT_SECONDS = 0.3

logger = logging.getLogger(__name__)


def start(
    kind: str, owner: User | None, arguments: dict[str, Any] | None = None, upload: File | None = None
) -> Job:
    job = Job(kind=kind, owner=owner, arguments=arguments or {})
    if upload is not None:
        job.upload_name = (upload.name or "")[-255:]
        job.upload.save("upload", upload, save=False)  # before the row, so that copying holds no lock
    job.save()
    queue.send_on_commit("run_job", job.pk)
    return job


def attach(job: Job, name: str, contents: IO[bytes]) -> None:
    """Keep what a job made as its file, which goes when the job does."""
    job.upload.delete(save=False)  # from an interrupted attempt
    job.upload.save(name, File(contents), save=False)
    if not Job.objects.filter(pk=job.pk).update(upload=job.upload.name, upload_name=name):
        job.upload.delete(save=False)


def drop_upload(job: Job) -> None:
    job.upload.delete(save=False)
    Job.objects.filter(pk=job.pk).update(upload="")


def retry(job: Job) -> None:
    failed = Job.objects.filter(pk=job.pk, status=Job.Status.FAILED)
    if failed.update(status=Job.Status.QUEUED, attempts=0, error="", finished=None):
        queue.send_on_commit("run_job", job.pk)


def proceed(job: Job, kind: str) -> None:
    """Queue a finished job again as its next stage, with its upload and result. A repeat does nothing."""
    done = Job.objects.filter(pk=job.pk, kind=job.kind, status=Job.Status.DONE)
    if done.update(kind=kind, status=Job.Status.QUEUED, attempts=0, step="", percent=0, finished=None):
        queue.send_on_commit("run_job", job.pk)


def unattended() -> list[int]:
    """The jobs that are waiting, or whose worker has died."""
    pending = Job.objects.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING]).order_by("pk")
    found = []
    for job_id, status in pending.values_list("pk", "status"):
        if status == Job.Status.RUNNING:
            with _attending(job_id) as free:
                if not free:
                    continue
        found.append(job_id)
    return found


def run(job_id: int) -> None:
    """Run the job, unless it is finished or someone is running it."""
    row = Job.objects.filter(pk=job_id)
    with _attending(job_id) as had:
        job = row.first() if had else None
        if job is None or not job.is_pending:
            return
        outcome: dict[str, Any] = {"status": Job.Status.FAILED}
        try:
            if job.attempts >= MOST_ATTEMPTS:
                raise InputError(
                    _("It was interrupted three times. The machine may be short of memory or space.")
                )
            row.update(status=Job.Status.RUNNING, attempts=F("attempts") + 1)
            outcome = {
                "status": Job.Status.DONE,
                "result": import_string(HANDLERS[job.kind])(job, _reporter(job)),
            }
        except InputError as error:
            outcome["error"] = str(error)
        except OperationalError:
            raise  # the database is away or full; the sweep will try again
        except Exception as error:
            logger.exception("Job %s failed", job)
            outcome["error"] = (
                f"{type(error).__name__}: {error.strerror if isinstance(error, OSError) else error}"
            )
        row.update(finished=timezone.now(), **outcome)


def _attending(job_id: int) -> AbstractContextManager[bool]:
    return exclusive(f"job-{job_id}", wait=False, keep_file=False)


def _reporter(job: Job) -> Progress:
    last = ("", 0.0)

    def report(step: str, done: int, total: int) -> None:
        nonlocal last
        if step != last[0] or time.monotonic() - last[1] > REPORT_SECONDS:
            last = step, time.monotonic()
            Job.objects.filter(pk=job.pk).update(
                step=step[:200], percent=min(100, 100 * done // max(total, 1))
            )

    return report


@receiver(post_delete, sender=Job)
def _delete_upload(instance: Job, **_: Any) -> None:
    if instance.upload:
        transaction.on_commit(partial(instance.upload.delete, save=False), robust=True)
