"""Sending the tasks of survey/tasks.py, by name. Messages are hints: the sweep finds whatever was lost."""

import logging
import time
from typing import Any

from celery import current_app
from django.db import transaction

BROKER_REST_SECONDS = 15

logger = logging.getLogger(__name__)
_broker_failed_at = -float("inf")


def send(task: str, *arguments: Any) -> None:
    """Queue a task if the broker answers. After a failure, rest, so that raters do not each wait for it."""
    global _broker_failed_at
    if time.monotonic() - _broker_failed_at < BROKER_REST_SECONDS:
        return
    registered = current_app.tasks[f"survey.tasks.{task}"]
    try:
        registered.delay(*arguments)
    except Exception as error:
        _broker_failed_at = time.monotonic()
        logger.warning("The broker did not take %s (%s); the sweep will.", task, type(error).__name__)


def send_on_commit(task: str, *arguments: Any) -> None:
    transaction.on_commit(lambda: send(task, *arguments), robust=True)
