"""A Redis and a PostgreSQL of a test's own. Each can be stopped and started again on its port."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.site.processes import Process, spare_port


class Redis:
    def __init__(self, folder):
        self.program = shutil.which("redis-server") or pytest.skip("redis-server is not installed")
        self.folder, self.port = folder, spare_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = Process(command, cwd=self.folder).wait_for_output("Ready to accept connections")

    def stop(self):
        self.process.stop()


class Postgres:
    def __init__(self, folder):
        self.programs = _postgres_programs()
        self.folder, self.port = folder, spare_port()
        self.url = f"postgresql://tagrec@127.0.0.1:{self.port}/postgres"
        self.options = {"cwd": folder, "env": os.environ | {"LC_ALL": "C"}}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self.options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        create = [self.programs / "initdb", "-D", folder, "-U", "tagrec", "-A", "trust", "-E", "UTF8", "-N"]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **self.options)

    def start(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        command = [self.programs / "postgres", "-D", self.folder, *address, "-c", "fsync=off"]
        self.process = Process(command, **self.options).wait_for_output("ready to accept connections")

    def stop(self):
        self.process.stop(signal.SIGINT)  # its "fast" shutdown, which does not wait for clients


@contextmanager
def running(kind):
    # Not under pytest's own temporary folder, which other users cannot enter.
    with tempfile.TemporaryDirectory(prefix="tagrec-service-") as folder:
        service = kind(folder)
        service.start()
        try:
            yield service
        finally:
            service.stop()


def _postgres_programs():
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if shutil.which("pg_config"):
        found.append(Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip(), "initdb"))
    for initdb in filter(None, found):
        if Path(initdb).exists():
            return Path(initdb).resolve().parent
    pytest.skip("PostgreSQL's server is not installed")
