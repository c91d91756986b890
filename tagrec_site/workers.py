"""The Celery workers, as jobs for the supervisor.

Each is one process that runs one task at a time. A pool would reserve messages behind a long task, and
without Redis its processes share a lock that a killed one never releases.
"""

import os
import socket
import sys
import threading
import time
import warnings

from celery.exceptions import SecurityWarning
from threadpoolctl import threadpool_limits

from survey import tasks
from survey.services.operations import queue
from tagrec_site.celery import app
from tagrec_site.supervisor import Job

BULK_CONCURRENCY = 2
JOBS_CONCURRENCY = 2  # so that one long job does not hold up the others
RATERS_NICENESS, BULK_NICENESS = 5, 10  # pages come first: a reader never waits for a worker


def jobs(concurrency: int = BULK_CONCURRENCY) -> dict[str, Job]:
    counts = {tasks.BULK_QUEUE: concurrency, tasks.JOBS_QUEUE: JOBS_CONCURRENCY}
    return {"raters' worker": Job(_work_for_raters)} | {
        f"{queue} worker {number}": Job(_work_in_bulk, queue)
        for queue, count in counts.items()
        for number in range(1, count + 1)
    }


def _work_for_raters() -> None:
    os.nice(RATERS_NICENESS)
    threadpool_limits(1)
    threading.Thread(target=_schedule_sweeps, daemon=True).start()
    _work(tasks.RATERS_QUEUE)


def _work_in_bulk(queue: str) -> None:
    os.nice(BULK_NICENESS)
    _work(queue)


def _schedule_sweeps() -> None:
    # The whole schedule is this one task, so Celery's beat would add only a process to lose.
    while True:
        queue.send("sweep")
        time.sleep(tasks.SWEEP_SECONDS)


def _work(queue: str) -> None:
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # they concern pages
    # Containers run as root, and the danger there is pickled messages, which are refused.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # Even a quiet worker announces its shutdown here. Logs go to standard error.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    app.Worker(
        hostname=f"{queue}.{os.getpid()}@{socket.gethostname()}",
        queues=[queue],
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        pool="solo",
        concurrency=1,
    ).start()
