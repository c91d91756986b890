"""Running the whole site, and what `serve`, `demo` and `worker` share."""

import os
import socket
import tempfile
from argparse import ArgumentParser
from importlib import import_module
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse

from recommender.writers.output import replacing
from tagrec_site import web, workers
from tagrec_site.supervisor import Job, Supervisor

LOOPBACK = "127.0.0.1"
PORT = 8000
SHARED_MEMORY = "/dev/shm"


def add_port_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=PORT, metavar="N", help="default: %(default)s; 0 picks a free one"
    )


def adopt_address(host: str, listener: socket.socket) -> str:
    """Note the address that is listened on, for links and for the processes to come, and return it."""
    if is_everywhere(listener):
        host = "::1" if listener.family == socket.AF_INET6 else LOOPBACK
    name = f"[{host}]" if ":" in host else host
    address = f"http://{name}:{listener.getsockname()[1]}"
    with replacing(settings.ADDRESS_FILE) as draft:
        draft.write_text(address)
    if not has_public_address():
        settings.SITE_URL, settings.CSRF_TRUSTED_ORIGINS = address, [address]
    return address


def has_public_address() -> bool:
    return bool(urlsplit(os.environ.get("TAGREC_URL", "").strip()).netloc)


def is_everywhere(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_unspecified


def warm_up() -> None:
    """Load once, before forking, what every process would otherwise load during its first request or task."""
    reverse("healthz")
    import_module("mlxtend.frequent_patterns")


def run(listener: socket.socket, address: str, greeting: list[str]) -> None:
    """Serve until told to stop. Without Redis no other process can be the worker, so this one is."""
    warm_up()
    host = urlsplit(address).netloc.rpartition(":")[0]
    # In memory where possible: writing to a mapped file on a full disk kills the process.
    where = SHARED_MEMORY if os.access(SHARED_MEMORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="tagrec-metrics-", dir=where) as metrics_folder:
        job = Job(web.serve, listener, host, metrics_folder)
        jobs = {f"web process {number}": job for number in range(1, settings.WEB_WORKERS + 1)}
        if not settings.REDIS_URL:
            jobs |= workers.jobs()
        Supervisor(jobs).run(started=lambda: print(*greeting, "Ctrl-C stops it.", sep="\n", flush=True))
