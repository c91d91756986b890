"""Servers of a test's own. Each can be stopped and started again on its port."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import trustme

from tests.site.processes import Process, spare_port


def program(name):
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=path) or pytest.skip(f"{name} is not installed")


class Redis:
    def __init__(self, folder):
        self.program = program("redis-server")
        self.folder, self.port = folder, spare_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.options = ["--port", str(self.port)]

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", "--save", "", *self.options]
        self.process = Process(command, cwd=self.folder).wait_for_output("Ready to accept connections")

    def stop(self):
        self.process.stop()


class RedisWithTls(Redis):
    """Its certificate is for localhost, and comes from the private authority in the file `authority`."""

    def __init__(self, folder):
        super().__init__(folder)
        issuer, own, self.authority = trustme.CA(), Path(folder, "redis.pem"), Path(folder, "authority.pem")
        issuer.cert_pem.write_to_path(self.authority)
        issuer.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(own)
        self.options = ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
        self.options += ["--tls-cert-file", own, "--tls-key-file", own]


class Postgres:
    settings = ("--fsync=off",)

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
        command = [self.programs / "postgres", "-D", self.folder, *address, *self.settings]
        self.process = Process(command, **self.options).wait_for_output("ready to accept connections")

    def stop(self):
        self.process.stop(signal.SIGINT)  # its "fast" shutdown, which does not wait for clients


class PgBouncer:
    """It pools by transaction, and wipes a connection after each, as if another client had taken it."""

    def __init__(self, folder, postgres):
        self.program, self.settings, port = program("pgbouncer"), Path(folder, "pgbouncer.ini"), spare_port()
        self.url = postgres.url.replace(f":{postgres.port}/", f":{port}/")
        self.settings.write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={postgres.port} user=tagrec\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_reset_query_always = 1\n"
        )

    def start(self):
        user = ["--user", "nobody"] if os.geteuid() == 0 else []
        self.process = Process([self.program, *user, self.settings]).wait_for_output("process up")

    def stop(self):
        self.process.stop(signal.SIGKILL)


@contextmanager
def running(kind, *arguments):
    # Not under pytest's own temporary folder, which other users cannot enter.
    with tempfile.TemporaryDirectory(prefix="tagrec-service-") as folder:
        service = kind(folder, *arguments)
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
