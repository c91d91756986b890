"""Removing what has expired, and what a killed command left behind."""

from datetime import timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from survey.models import Attempt
from survey.services.operations import bulk
from survey.services.operations.backup import leftovers
from survey.services.people import throttle


def tidy() -> None:
    """Cheap enough for every sweep: it waits for no backup, and writes only to remove something."""
    leftovers.remove_if_abandoned()
    now = timezone.now()
    _delete_some(Session.objects.filter(expire_date__lt=now))
    _delete_some(Attempt.objects.filter(made__lt=now - timedelta(minutes=throttle.WINDOW_MINUTES)))


def _delete_some(rows: QuerySet[Any]) -> None:
    """A backlog goes over several sweeps, so that no rater waits for it."""
    if keys := list(rows.values_list("pk", flat=True)[: bulk.IN_VALUES]):
        rows.filter(pk__in=keys).delete()
