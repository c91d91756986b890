"""An uploaded or downloaded data set, as one job that runs for a preview and, once confirmed, to import."""

import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.progress import Progress
from recommender.readers import Reading
from recommender.readers.datasets.download import CROWD, download
from survey.models import Job, User
from survey.services.catalogue.data_sets import import_dataset
from survey.services.catalogue.data_sets.preview import preview
from survey.services.catalogue.data_sets.reading import read_for_site
from survey.services.engine import changes
from survey.services.operations import jobs

PREVIEW, IMPORT = "preview_data", "import_data"
STARTER = "starter"
MOST_MEGABYTES, MOST_FILES = 500, 20
KEEP_FOR = timedelta(days=1)  # an upload that nobody confirms, or whose import failed


def start(owner: User, files: Sequence[File], films: int | None = None, raters: int | None = None) -> Job:
    """Queue the preview of one zip, or of a data set's own files."""
    names = [file.name or "" for file in files]
    if not 0 < len(files) <= MOST_FILES:
        raise InputError(_("Choose a zip, or up to %(most)d files.") % {"most": MOST_FILES})
    if sum(file.size for file in files) > MOST_MEGABYTES * 10**6:
        raise InputError(
            _("The limit is %(most)d MB. Zip the files, or use tagrec import_data.")
            % {"most": MOST_MEGABYTES}
        )
    if len({name.lower() for name in names}) < len(names):
        raise InputError(_("Two of the files have the same name. Give one data set at a time."))
    if any(name.lower().endswith(".zip") for name in names):
        if len(files) > 1:
            raise InputError(_("Upload a zip by itself, with all of the data set's files in it."))
        if not zipfile.is_zipfile(files[0]):
            raise InputError(_("%(name)s is not a complete zip.") % {"name": names[0]})
        return _start(owner, names[0][:-4], files[0], films=films, raters=raters)
    with tempfile.TemporaryFile() as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for name, file in zip(names, files, strict=True):
                with archive.open(name, "w") as member:
                    shutil.copyfileobj(file, member)
        label = f"Upload of {timezone.localtime():%Y-%m-%d %H:%M %Z}"
        return _start(owner, label, File(packed, ", ".join(names)), films=films, raters=raters)


def start_starter(owner: User, *, preview_first: bool = True) -> Job:
    return _start(owner, STARTER, None, PREVIEW if preview_first else IMPORT, starter=True)


def start_download(owner: User, name: str = CROWD, *, preview_first: bool = False) -> Job:
    """Queue the download and import of one of DATA_SETS, whose terms the owner has been shown.

    Asking again while that is under way gives the same job.
    """
    pending = owner.jobs.filter(kind__in=[PREVIEW, IMPORT], finished=None, arguments__download=name)
    return pending.first() or _start(owner, name, None, PREVIEW if preview_first else IMPORT, download=name)


def _start(owner: User, name: str, upload: File | None, kind: str = PREVIEW, **arguments: Any) -> Job:
    with_raters = owner.has_perms(["survey.add_user", "survey.add_rating", "survey.change_rating"])
    return jobs.start(kind, owner, {"name": name, "with_raters": with_raters, **arguments}, upload)


def visible_to(user: User) -> QuerySet[Job]:
    return (Job.objects if user.is_superuser else user.jobs).filter(kind__in=[PREVIEW, IMPORT])


def has_files(job: Job) -> bool:
    return bool(job.upload or job.arguments.get("starter") or job.arguments.get("download"))


@transaction.atomic
def confirm(job: Job, update: bool = False) -> None:
    """Import what was previewed, or go on with an import that failed. A second click does nothing.

    `update` says that its raters are those whom the preview found them to resemble.
    """
    if job.kind == PREVIEW and job.status != Job.Status.FAILED:
        if update and job.result.get("if_updated"):
            result = job.result | {"counts": job.result["if_updated"], "update": job.result["source"]}
            Job.objects.filter(pk=job.pk, kind=PREVIEW).update(result=result)
        jobs.proceed(job, IMPORT)
    else:
        jobs.retry(job)


def discard(job: Job) -> None:
    Job.objects.filter(Q(kind=PREVIEW) | Q(status=Job.Status.FAILED), pk=job.pk).delete()


def expire() -> None:
    """For the sweep."""
    old = Job.objects.filter(kind__in=[PREVIEW, IMPORT], finished__lt=timezone.now() - KEEP_FOR)
    for job in old.exclude(upload=""):
        jobs.drop_upload(job)


def run_preview(job: Job, progress: Progress) -> dict[str, Any]:
    reading, left_out = _read(job, progress)
    progress(_("Comparing with the site"), 0, 1)
    return preview(reading.data, job.arguments["name"]) | {
        "raters_left_out": left_out,
        "skipped": reading.skipped,
        "sampled": reading.sampled,
    }


def run_import(job: Job, progress: Progress) -> dict[str, Any]:
    row = Job.objects.filter(pk=job.pk)
    if "report" not in job.result:
        reading, _left_out = _read(job, progress)
        job.result["resumed"] = "resumed" in job.result
        row.update(result=job.result)
        report = import_dataset(
            reading.data,
            job.arguments["name"],
            progress,
            terms=reading.terms,
            update=job.result.get("update", ""),
            new_raters=True,
            little_known=reading.little_known,
        )
        changes.catalogue_changed()
        # Saved before the upload goes, so that an interruption here needs no file.
        job.result |= {"report": asdict(report), "skipped": reading.skipped, "sampled": reading.sampled}
        job.result["imported_as"] = job.result["report"].pop("source")
        row.update(result=job.result)
    jobs.drop_upload(job)
    return job.result


def _read(job: Job, progress: Progress) -> tuple[Reading, int]:
    """The data set, and how many raters were left out because its owner may not add them."""
    if not has_files(job):
        raise InputError(_("The upload has been deleted. Upload it again."))
    if not job.upload and (name := job.arguments.get("download")):
        with tempfile.TemporaryDirectory() as scratch:
            fetched = download(name, Path(scratch), progress, settings.GROUPLENS_URL)
            with fetched.open("rb") as stream:
                jobs.attach(job, fetched.name, stream)
    path = Path(job.upload.path) if job.upload else settings.STARTER_CATALOGUE
    try:
        reading = read_for_site(path, progress, job.arguments.get("films"), job.arguments.get("raters"))
    except InputError as error:
        jobs.drop_upload(job)
        raise InputError(str(error).replace(str(path), _("The upload"))) from error
    if job.arguments["with_raters"]:
        return reading, 0
    data, nobody = reading.data, np.zeros(0, np.int64)
    films_only = replace(data, user_ids=data.user_ids[nobody], profiles=data.profiles.take(nobody))
    return replace(reading, data=films_only), len(data.user_ids)
