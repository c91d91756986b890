"""From a file to the stored rows of a preview."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import OperationalError, transaction
from django.db.models import Count, Max
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.progress import Progress, silent
from recommender.readers.personal import read_export
from recommender.readers.personal.outcomes import Outcome, settle
from recommender.readers.personal.rating_column import Answers, Question
from recommender.readers.personal.rows import check_size
from recommender.titles.matching import Film
from survey.models import ImportRow, Item, ItemAlias, Job, RatingImport, User
from survey.models.catalogue.films import imdb_alias
from survey.services.operations import jobs
from survey.services.ratings.imports import comparing, diary_tags, new_films, tags_and_adventure, writing

Status = RatingImport.Status
MOST_WAITING, MOST_KEPT = 3, 20  # imports of one person
MOST_UNUSED = 100  # names of files
PENDING = (Status.READING, Status.QUESTION, Status.PREVIEW)


def start(user: User, upload: File, answers: Answers | None = None) -> RatingImport:
    """Queue an upload to be read. If the same one is still pending, give that instead."""
    check_size(upload.name or "", upload.size)
    given, digest = _given(answers or Answers()), _digest(user, upload)
    with transaction.atomic():
        comparing.lock(user)
        for same in user.rating_imports.filter(digest=digest).select_related("job"):
            if same.status in PENDING and same.job and given.items() <= same.job.arguments.items():
                return same
        waiting = user.jobs.filter(kind="import_ratings", status__in=[Job.Status.QUEUED, Job.Status.RUNNING])
        if waiting.count() >= MOST_WAITING:
            raise InputError(_("Three of your files are still being read. Wait for one, or discard it."))
        job = jobs.start("import_ratings", user, given, upload)
        return RatingImport.objects.create(user=user, job=job, file_name=job.upload_name, digest=digest)


def _given(answers: Answers) -> dict[str, Any]:
    return {name: said for name, said in asdict(answers).items() if said}


def _digest(user: User, upload: File) -> str:
    """Of the catalogue's extent too, since a file sent again after films were added may match more."""
    digest = hashlib.sha256(str(Item.objects.visible_to(user).aggregate(Count("pk"), Max("pk"))).encode())
    for chunk in upload.chunks():
        digest.update(chunk)
    return digest.hexdigest()


@transaction.atomic
def answer(batch: RatingImport, answers: Answers) -> None:
    """Read the file again, knowing what it left open. The same answers again do nothing."""
    comparing.lock(batch.user)
    job = Job.objects.filter(rating_import=batch).first()
    given = (job.arguments if job else {}) | _given(answers)
    if job and given == job.arguments and _given(answers):
        return
    comparing.lock_at(batch, Status.QUESTION)
    if not job or given == job.arguments:
        raise InputError(_("Answer the question first: %s") % (batch.question or {}).get("text"))
    job.arguments, batch.stage, batch.question = given, Status.READING, None
    job.save(update_fields=["arguments"])
    batch.save(update_fields=["stage", "question"])
    jobs.proceed(job, job.kind)
    batch.refresh_from_db()


def run_job(job: Job, progress: Progress) -> dict[str, Any]:
    batch = RatingImport.objects.filter(job=job, stage=Status.READING).first()
    try:
        if batch:
            _read(batch, Path(job.upload.path), Answers(**job.arguments), progress)
    except Question as question:
        columns = [{"name": name, "examples": examples} for name, examples in question.examples.items()]
        asked = {"text": str(question), "asks": question.about, "columns": columns}
        RatingImport.objects.filter(job=job).update(stage=Status.QUESTION, question=asked)
    except OperationalError:
        raise  # the job will be run again
    except Exception:
        _finish(job)
        raise
    _finish(job)
    return {}


def _finish(job: Job) -> None:
    if not RatingImport.objects.filter(job=job, stage=Status.QUESTION).exists():
        jobs.drop_upload(job)
    if job.owner:
        _forget_oldest(job.owner)


def read_file(user: User, path: Path, answers: Answers | None = None, trial: bool = False) -> RatingImport:
    """Read a file now, with no worker. A trial, which the caller discards, displaces no older import."""
    batch = RatingImport(user=user, file_name=path.name[-255:])
    _read(batch, path, answers, silent)
    if not trial:
        _forget_oldest(user)
    return batch


def _read(batch: RatingImport, path: Path, answers: Answers | None, progress: Progress) -> None:
    progress("Reading the file", 0, 1)
    export = read_export(path, batch.file_name, answers)
    batch.service, batch.column, batch.scale = export.service, export.column, export.scale
    unused = [name[-255:] for name in export.unused[:MOST_UNUSED]]
    more = len(export.unused) - len(unused)
    batch.unused = [*unused, f"{more:,} more"] if more else unused or None
    batch.steering = tags_and_adventure.usable(export.steering)
    outcomes = settle(export.rows, catalogue(batch.user), progress)
    progress("Preparing the preview", 0, 1)
    rows = [stored(outcome) for outcome in outcomes if not outcome.repeats]
    with transaction.atomic():
        comparing.lock(batch.user)
        if batch.pk and not RatingImport.objects.filter(pk=batch.pk).exists():
            return  # discarded meanwhile
        batch.stage = Status.PREVIEW
        batch.save()
        films = set(Item.objects.values_list("pk", flat=True))
        for row in rows:
            row.batch_id = batch.pk
            if row.item_id and row.item_id not in films:  # merged or deleted while the file was matched
                row.item = Item.objects.known_as(row.item_id).first()
        ImportRow.objects.bulk_create(rows, batch_size=1000)
        comparing.compare(batch, batch.rows.all())


def catalogue(user: User) -> list[Film]:
    visible = Item.objects.visible_to(user).order_by("-rating_count", "pk")  # the likeliest candidate first
    films = {
        pk: Film(pk, [title, *filter(None, others.splitlines())], year or 0, imdb or 0, tmdb or 0)
        for pk, title, others, year, imdb, tmdb in visible.values_list(
            "pk", "title", "other_titles", "year", "imdb_number", "tmdb_id"
        )
    }
    prefix = imdb_alias(0).removesuffix("0")
    former = ItemAlias.objects.filter(key__startswith=prefix).values_list("item", "key")
    merged = [
        Film(pk, [], films[pk].year, int(key.removeprefix(prefix))) for pk, key in former if pk in films
    ]
    return [*merged, *films.values()]


def stored(outcome: Outcome) -> ImportRow:
    """Comparing tells a new row from a changed one, and from one of a list."""
    row, kinds, film = outcome.row, ImportRow.Kind, outcome.film or outcome.likeliest
    tags, refusal = diary_tags.usable(outcome.tags)
    decided = kinds.NEW if film or outcome.is_new else kinds.SKIPPED
    return ImportRow(
        kind=decided if outcome.candidates is None else kinds.DOUBTFUL,
        about=row.about.value,
        facts=outcome.facts and new_films.fitted(outcome.facts),
        adds_film=outcome.is_new,
        reason=outcome.reason,
        note="; ".join(filter(None, (row.note, refusal))),
        file=row.file[-255:],
        line=row.line,
        title=row.title,
        year=row.year or None,
        stars=row.stars or None,
        timestamp=row.time,
        tags=tags or None,
        item_id=film.id if film else None,
        candidates=None if outcome.candidates is None else [film.id for film in outcome.candidates],
    )


def _forget_oldest(user: User) -> None:
    for batch in user.rating_imports.all()[MOST_KEPT:]:
        writing.forget(batch)
