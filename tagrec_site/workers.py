"""The two Celery workers, as jobs for the supervisor."""

import logging
import os
import socket
import sys
import threading
import time
import warnings
from functools import partial
from typing import Any

from celery.exceptions import SecurityWarning
from django.db import OperationalError
from threadpoolctl import threadpool_limits

from survey import tasks
from tagrec_site.celery import app
from tagrec_site.supervisor import Job

BULK_CONCURRENCY = 2  # so that one long job does not hold up a snapshot
BULK_NICENESS = 10


def jobs(concurrency: int = BULK_CONCURRENCY) -> dict[str, Job]:
    return {"raters' worker": _work_for_raters, "bulk worker": partial(_work_in_bulk, concurrency)}


def _work_for_raters() -> None:
    threadpool_limits(1)
    threading.Thread(target=_schedule_sweeps, daemon=True).start()
    _work(tasks.RATERS_QUEUE, pool="solo", concurrency=1)


def _work_in_bulk(concurrency: int) -> None:
    os.nice(BULK_NICENESS)
    _work(tasks.BULK_QUEUE, pool="prefork", concurrency=concurrency)


def _schedule_sweeps() -> None:
    # The whole schedule is this one task, so Celery's beat would add only a process to lose.
    while True:
        tasks.send(tasks.sweep)
        time.sleep(tasks.SWEEP_SECONDS)


def _shorten_outage(record: logging.LogRecord) -> bool:
    """While the database is away every sweep fails, and the message says all that the traceback would."""
    if record.exc_info and isinstance(record.exc_info[1], OperationalError):
        record.exc_info = None
    return True


def _work(queue: str, **options: Any) -> None:
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # they concern pages
    # Containers run as root, and the danger there is pickled messages, which are refused.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # Even a quiet worker announces its shutdown here. Logs go to standard error.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    logging.getLogger("celery.app.trace").addFilter(_shorten_outage)
    app.Worker(
        hostname=f"{queue}.{os.getpid()}@{socket.gethostname()}",
        queues=[queue],
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        **options,
    ).start()
