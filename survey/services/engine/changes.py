"""Marking what is stale. Call these inside the transaction that makes the change."""

import numpy as np
from django.db import transaction
from django.db.models import F
from django.dispatch import Signal
from django.utils import timezone
from numpy.typing import ArrayLike

from survey.models import SiteState, User
from survey.services.operations.bulk import IN_VALUES

rater_is_stale = Signal()  # with user_id
snapshot_is_stale = Signal()


def rater_changed(user: User) -> None:
    """One person rated, tagged or steered."""
    User.objects.filter(pk=user.pk).update(version=F("version") + 1, last_active=timezone.now())
    user.refresh_from_db(fields=["version"])
    SiteState.change(changes=F("changes") + 1)
    transaction.on_commit(lambda: rater_is_stale.send(None, user_id=user.pk), robust=True)


def raters_changed(user_ids: ArrayLike) -> None:
    """Many people's ratings changed at once. The sweep picks them up."""
    ids = np.unique(user_ids).tolist()
    for start in range(0, len(ids), IN_VALUES):
        User.objects.filter(pk__in=ids[start : start + IN_VALUES]).update(version=F("version") + 1)
    SiteState.change(changes=F("changes") + 1)


def catalogue_changed(*, at_once: bool = True) -> None:
    """Films, tags or settings changed, or someone left. One step of many can leave it to the sweep."""
    SiteState.change(changes=F("changes") + 1, catalogue_changes=F("catalogue_changes") + 1)
    if at_once:
        transaction.on_commit(lambda: snapshot_is_stale.send(None), robust=True)
