"""Real processes for tests to start, stop, freeze and kill."""

import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress

import psutil

PATIENCE_SECONDS = 90


def wait_for(condition, describe=str):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting. {describe()}"
        time.sleep(0.05)
    return value


def spare_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process:
    def __init__(self, command, **options):
        self._log = tempfile.NamedTemporaryFile("a+")  # noqa: SIM115
        self.popen = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=self._log, stderr=subprocess.STDOUT, **options
        )

    @property
    def output(self):
        self._log.seek(0)
        return self._log.read()

    def wait_for_output(self, text):
        wait_for(lambda: text in self.output or self.popen.poll() is not None, lambda: self.output)
        assert text in self.output, self.output
        return self

    def children(self, recursive=False):
        return psutil.Process(self.popen.pid).children(recursive)

    def freeze(self):
        self.popen.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.popen.send_signal(signal.SIGCONT)

    def stop(self, how=signal.SIGTERM):
        """Send the signal to this process alone, and return its exit status."""
        self.thaw()
        self.popen.send_signal(how)
        try:
            return self.popen.wait(PATIENCE_SECONDS)
        finally:
            self.popen.kill()
