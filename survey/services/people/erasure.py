"""Removing people from everything that was recorded about them or computed from them."""

import sqlite3
import time
from collections.abc import Collection
from contextlib import closing
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import Model, QuerySet

from recommender.progress import Progress
from survey.models import (
    AddedFilm,
    Invitation,
    Job,
    Tag,
    Tagging,
    User,
)
from survey.services.catalogue import member_films
from survey.services.engine import changes, schedule
from survey.services.operations import bulk, jobs, repeats
from survey.services.operations.locks import exclusive
from survey.services.people import revocations
from survey.services.ratings import own_tags

LOG_TRIES = 300


@transaction.atomic
def erase(users: QuerySet[User]) -> None:
    """Delete them now. Lists mask them at once, and a job replaces what was computed from them."""
    _on_sqlite("PRAGMA secure_delete=ON")  # the usual FAST leaves whole freed pages readable
    list(users.select_for_update(of=["self"]).order_by("pk").values_list("pk"))  # waits for their own writes
    revocations.accounts_erased(users)
    ids = {str(pk) for pk in users.values_list("pk", flat=True)}
    _forget_tags(Tagging.objects.filter(user__in=users, user__source=None))
    _forget_admin_history(User, ids)
    theirs = [row.pk for row in Session.objects.iterator() if row.get_decoded().get(SESSION_KEY) in ids]
    for keys in bulk.chunks(theirs):
        Session.objects.filter(pk__in=keys).delete()
    # Not the account's own address, which is whatever they typed and may be someone else's.
    addresses = Invitation.objects.filter(user__in=users).exclude(email="").values("email")
    Invitation.objects.filter(user=None, email__in=addresses).delete()
    films = bulk.film_ids(AddedFilm.objects.filter(user__in=users)).tolist()
    users.delete()
    member_films.release(films)
    Job.objects.filter(kind="export_data").delete()  # the stored zip holds their ratings
    transaction.on_commit(repeats.forget_all, robust=True)  # a remembered admin page may name them
    changes.catalogue_changed(at_once=False)
    jobs.start("finish_erasure", None)
    transaction.on_commit(lambda: _on_sqlite("PRAGMA secure_delete=FAST"), robust=True)


def _forget_tags(taggings: QuerySet[Tagging]) -> None:
    """An editor's verdict on a word does not keep it here once its only author has left."""
    own_words = own_tags.only_used_by(taggings)
    _forget_admin_history(Tag, [str(pk) for pk in own_words.values_list("pk", flat=True)])
    own_words.update(status=Tag.Status.UNREVIEWED)
    own_tags.forget(taggings)


def _forget_admin_history(model: type[Model], ids: Collection[str]) -> None:
    entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(model))
    for some in bulk.chunks(ids):
        entries.filter(object_id__in=some).delete()


def run_job(job: Job, progress: Progress) -> dict[str, Any]:
    """Replace the snapshot, and remove every stored result that is older than the new one."""
    _on_sqlite("PRAGMA secure_delete=ON")
    try:
        schedule.purge()
    finally:
        _on_sqlite("PRAGMA secure_delete=FAST")
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            _empty_sqlite_log()
    return {}


def _empty_sqlite_log() -> None:
    """It still holds their rows. Emptying it blocks writers while it waits for readers, so it never waits."""
    with (
        exclusive("backup"),
        closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as database,
    ):
        for _ in range(LOG_TRIES):
            is_busy, *_pages = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not is_busy:
                return
            time.sleep(0.1)


def _on_sqlite(statement: str) -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(statement)
