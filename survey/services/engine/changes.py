"""Marking what is stale. Services call these inside the transaction that makes the change."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from django.db import transaction
from django.db.models import F, Max
from django.db.models.functions import Greatest
from django.utils import timezone
from numpy.typing import ArrayLike

from survey.models import User
from survey.models.engine.state import SiteState
from survey.services.engine import builds
from survey.services.operations import bulk, queue


def rater_changed(user: User) -> None:
    """One person rated or tagged, which the next snapshot will learn from."""
    list_changed(user)
    SiteState.change(changes=F("changes") + 1)


def list_changed(user: User) -> None:
    """One person changed something that only their own lists read, such as their steering."""
    User.objects.filter(pk=user.pk).update(version=F("version") + 1, last_active=timezone.now())
    user.refresh_from_db(fields=["version"])
    queue.send_on_commit("refresh_rater", user.pk)


def raters_changed(user_ids: ArrayLike) -> None:
    """Many people's ratings changed at once. The sweep picks them up."""
    for ids in bulk.chunks(np.unique(user_ids).tolist()):
        User.objects.filter(pk__in=ids).update(version=F("version") + 1)
    SiteState.change(changes=F("changes") + 1)


def catalogue_changed(*, at_once: bool = True, wait: bool = True) -> None:
    """Films, tags, settings or sharing changed, or someone left.

    If a build is quick, whoever made the change waits for it, so that no reader has to, unless they have no
    need to `wait`. One step of many can leave the build to the sweep.
    """
    SiteState.change(changes=F("changes") + 1, catalogue_changes=F("catalogue_changes") + 1)
    if at_once and wait:
        transaction.on_commit(builds.catch_up_if_quick, robust=True)
    if at_once:
        queue.send_on_commit("rebuild_snapshot")


@contextmanager
def replacing_everything() -> Iterator[None]:
    """Around a restore. Each counter moves past any value that a process or a running task has seen."""
    before, last_version = SiteState.load(), User.objects.aggregate(last=Max("version"))["last"] or 0
    yield
    counters = ("changes", "catalogue_changes", "snapshot")
    SiteState.change(
        **{name: Greatest(name, getattr(before, name)) + 1 for name in counters},
        snapshot_folder="",
        refresh_seen_at=None,
        worker_seen_at=before.worker_seen_at,
        build_attempts=0,  # a build may have been under way in the backup
        build_error="",
    )
    User.objects.update(version=F("version") + last_version + 1, built_snapshot=SiteState.load().snapshot)


def version_of(user: User) -> int:
    """A number that is another after each change of theirs."""
    return user.version
