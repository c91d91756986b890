"""Keeps a few child processes running, and leaves none behind however this process ends."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

import django
from django.apps import apps
from django.db import connections
from django.utils.module_loading import import_string

# Forked children start at once and share the memory of whatever is already loaded. On macOS the system's
# own libraries, which look up names and proxies, can crash in a child that was forked and not started afresh.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
GRACE_SECONDS = 5  # then a child is killed, which is safe: the sweep finds unfinished work
RESTART_SECONDS = 2  # between starts of one job, so that a hopeless one does not spin
POLL_SECONDS = 0.2

logger = logging.getLogger(__name__)


class Job:
    """A call for a child to make, kept by name: a fresh process must set Django up before it imports."""

    def __init__(self, function: Callable[..., None], *arguments: Any) -> None:
        self._name, self._arguments = f"{function.__module__}.{function.__name__}", arguments

    def run(self) -> None:
        if not apps.ready:
            django.setup()
        import_string(self._name)(*self._arguments)


class Supervisor:
    def __init__(self, jobs: Mapping[str, Job]) -> None:
        self._jobs = jobs
        self._children: dict[str, BaseProcess] = {}
        self._started_at: dict[str, float] = {}
        self._stopping = False
        # Nothing is ever written: the read ends when this process does, even by kill -9.
        self._lifeline, self._held_end = multiprocessing.Pipe(duplex=False)

    def run(self, started: Callable[[], None]) -> None:
        """Start every job, call `started`, and return after a stop signal."""
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, self._ask_to_stop)
        connections.close_all()  # a connection must not be shared across a fork
        gc.freeze()  # or each child's collector would copy the shared pages
        try:
            for name in self._jobs:
                self._start(name)
            started()
            while not self._stopping:
                self._replace_the_dead()
                time.sleep(POLL_SECONDS)
        finally:
            self._stop()

    def _ask_to_stop(self, *_: object) -> None:
        self._stopping = True

    def _start(self, name: str) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        arguments = self._jobs[name], self._lifeline, self._held_end
        child = context.Process(target=_be_child, args=arguments, name=name)
        child.start()
        self._children[name], self._started_at[name] = child, time.monotonic()

    def _replace_the_dead(self) -> None:
        for name, child in self._children.items():
            if time.monotonic() - self._started_at[name] >= RESTART_SECONDS and not child.is_alive():
                logger.warning("The %s ended with status %s; starting another.", name, child.exitcode)
                _kill_group(child)
                self._start(name)

    def _stop(self) -> None:
        children = self._children.values()
        for child in children:
            child.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline and any(child.is_alive() for child in children):
            time.sleep(POLL_SECONDS / 10)
        for child in children:
            _kill_group(child)
            child.kill()  # it may not have made its group yet
            child.join()


def _be_child(job: Job, lifeline: Connection, held_end: Connection) -> None:
    os.setpgid(0, 0)  # a group of its own, so that it can be ended together with whatever it starts
    held_end.close()
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, args=[lifeline], daemon=True).start()
    job.run()


def _die_with_parent(lifeline: Connection) -> None:
    lifeline.poll(None)
    os.killpg(0, signal.SIGKILL)


def _kill_group(leader: BaseProcess) -> None:
    assert leader.pid
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a group of zombies
        os.killpg(leader.pid, signal.SIGKILL)
