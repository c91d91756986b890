"""Replacing a site's data with a backup's, in one transaction."""

import shutil
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.progress import Progress, silent
from survey.models import Job, Revocation
from survey.services.engine import changes
from survey.services.engine.snapshot import remove_all_but
from survey.services.operations import jobs
from survey.services.operations.backup import leftovers, tables
from survey.services.operations.backup.archive import Archive, open_archive
from survey.services.operations.backup.revoking import RecordedRevocations
from survey.services.operations.backup.upgrading import up_to_date
from survey.services.operations.locks import exclusive

KEPT_BY_AN_EMPTY_SITE = ("sitestate", "revocation")
PATIENCE_SECONDS = 15  # for a short job, such as the one that follows an erasure


@dataclass(frozen=True)
class Restored:
    rows: dict[str, int]  # in each of the backup's tables
    taken_back: Counter[str]  # what the site has not revived, by kind


def restore(path: Path, progress: Progress = silent, *, replace: bool = False) -> Restored:
    """If it fails, the site is as it was."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while _a_job_is_running() and time.monotonic() < deadline:
        time.sleep(0.1)
    try:
        with (
            open_archive(path) as archive,
            leftovers.exclusively(),
            tempfile.TemporaryDirectory(prefix=leftovers.SCRATCH_PREFIX, dir=settings.DATA_DIR) as scratch,
        ):
            _check_site(replace)
            uploads = Path(scratch, "files")
            for name in archive.files:
                archive.extract(name, uploads)
            with (
                up_to_date(archive, Path(scratch), progress) as current,
                exclusive("import"),
                exclusive("snapshot"),
            ):
                return Restored(current.counts, _swap(current, uploads, replace, progress))
    except OSError as error:
        raise InputError(f"Cannot restore {path}: {error.strerror}.") from error


def _check_site(replace: bool) -> None:
    ours = (model for model in tables.backed_up(apps).values() if model._meta.app_label == "survey")
    telling = (model for model in ours if model._meta.model_name not in KEPT_BY_AN_EMPTY_SITE)
    if not replace and any(model._base_manager.exists() for model in telling):
        raise InputError("This site already holds data. Give --replace to overwrite all of it.")
    if _a_job_is_running():
        raise InputError("A background job is running. Wait for it to finish, or stop the site.")


def _a_job_is_running() -> bool:
    return Job.objects.filter(status=Job.Status.RUNNING).exclude(pk__in=jobs.unattended()).exists()


def _swap(archive: Archive, uploads: Path, replace: bool, progress: Progress) -> Counter[str]:
    root = Path(settings.MEDIA_ROOT)
    old_files = {path.relative_to(root) for path in root.rglob("*") if path.is_file()}
    new_files = {path.relative_to(uploads) for path in uploads.rglob("*") if path.is_file()}
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            # A request that holds a table may be waiting for our snapshot lock, unseen by PostgreSQL.
            with connection.cursor() as cursor:
                cursor.execute("SET LOCAL lock_timeout = '60s'")
                # Nothing may be taken back between our reading of the record and the rows being replaced.
                cursor.execute(f"LOCK TABLE {Revocation._meta.db_table} IN EXCLUSIVE MODE")
        _check_site(replace)  # again: an upgrade or a lock may have taken a while
        recorded = RecordedRevocations()
        with changes.replacing_everything():
            tables.replace_rows(archive, apps, progress)
        # They may have finished since, and mail must not go out twice.
        Job.objects.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING]).update(
            status=Job.Status.FAILED,
            error=_("It was unfinished when the backup was made."),
            finished=timezone.now(),
        )
        taken_back = recorded.apply()
        for name in new_files:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(uploads / name, root / name)
    for name in old_files - new_files:
        (root / name).unlink(missing_ok=True)
    remove_all_but("")
    return taken_back
