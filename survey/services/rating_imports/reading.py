"""From a file to the stored rows of a preview."""

from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import OperationalError, transaction
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.exports import read_export
from recommender.exports.matching import Film
from recommender.exports.outcomes import Outcome, settle
from recommender.exports.rows import check_size
from recommender.progress import Progress, silent
from survey.models import ImportRow, Item, Job, RatingImport, User
from survey.services import jobs
from survey.services.rating_imports import comparing, diary_tags

MOST_WAITING, MOST_KEPT = 3, 20  # imports of one person


def start(user: User, upload: File) -> RatingImport:
    """Queue an upload to be read."""
    check_size(upload.name or "", upload.size)
    waiting = user.jobs.filter(kind="import_ratings", status__in=[Job.Status.QUEUED, Job.Status.RUNNING])
    if waiting.count() >= MOST_WAITING:
        raise InputError(_("Three of your files are still being read. Wait for one, or discard it."))
    with transaction.atomic():
        job = jobs.start("import_ratings", user, upload=upload)
        return RatingImport.objects.create(user=user, job=job, file_name=job.upload_name)


def run_job(job: Job, progress: Progress) -> dict[str, Any]:
    batch = RatingImport.objects.filter(job=job, stage=RatingImport.Status.READING).first()
    try:
        if batch:
            _read(batch, Path(job.upload.path), progress)
    except OperationalError:
        raise  # the job will be run again
    except Exception:
        _finish(job)
        raise
    _finish(job)
    return {}


def _finish(job: Job) -> None:
    job.upload.delete(save=False)
    Job.objects.filter(pk=job.pk).update(upload="")
    if job.owner:
        _forget_oldest(job.owner)


def read_file(user: User, path: Path, trial: bool = False) -> RatingImport:
    """Read a file now, with no worker. A trial, which the caller discards, displaces no older import."""
    batch = RatingImport(user=user, file_name=path.name[-255:])
    _read(batch, path, silent)
    if not trial:
        _forget_oldest(user)
    return batch


def _read(batch: RatingImport, path: Path, progress: Progress) -> None:
    progress("Reading the file", 0, 1)
    export = read_export(path, batch.file_name)
    outcomes = settle(export.rows, _catalogue(), progress)
    progress("Preparing the preview", 0, 1)
    rows = [_stored(outcome) for outcome in outcomes]
    with transaction.atomic():
        comparing.lock(batch.user)
        if batch.pk and not RatingImport.objects.filter(pk=batch.pk).exists():
            return  # discarded meanwhile
        batch.service, batch.stage = export.service, RatingImport.Status.PREVIEW
        batch.save()
        for row in rows:
            row.batch_id = batch.pk
        ImportRow.objects.bulk_create(rows, batch_size=1000)
        comparing.compare(batch, batch.rows.all())


def _catalogue() -> list[Film]:
    films = Item.objects.order_by("-rating_count", "pk")  # so that the likeliest candidate comes first
    return [
        Film(pk, [title, *filter(None, others.splitlines())], year or 0, imdb or 0, tmdb or 0)
        for pk, title, others, year, imdb, tmdb in films.values_list(
            "pk", "title", "other_titles", "year", "imdb_number", "tmdb_id"
        )
    ]


def _stored(outcome: Outcome) -> ImportRow:
    row, kinds = outcome.row, ImportRow.Kind
    tags, refusal = diary_tags.usable(outcome.tags)
    return ImportRow(
        kind=kinds.NEW if outcome.film else kinds.DOUBTFUL if outcome.candidates else kinds.SKIPPED,
        reason=outcome.reason,
        note="; ".join(filter(None, (row.note, refusal))),
        file=row.file[-255:],
        line=row.line,
        title=row.title,
        year=row.year or None,
        stars=row.stars or None,
        timestamp=row.time,
        tags=tags or None,
        item_id=outcome.film.id if outcome.film else None,
        candidates=[film.id for film in outcome.candidates] or None,
    )


def _forget_oldest(user: User) -> None:
    oldest = list(user.rating_imports.values_list("pk", flat=True)[MOST_KEPT:])
    Job.objects.filter(rating_import__in=oldest).delete()
    RatingImport.objects.filter(pk__in=oldest).delete()
