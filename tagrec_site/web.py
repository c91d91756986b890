"""The web server: Waitress, on a socket that is opened first so that a busy port fails at once."""

import os
import resource
import signal
import socket
import sys
import threading
from functools import partial
from operator import attrgetter
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from threadpoolctl import threadpool_limits
from waitress import create_server, wasyncore

from recommender.errors import InputError
from survey.views.operations import metrics
from tagrec_site.connections import Connection

THREADS = 4
BACKLOG = 2048
MOST_CONNECTIONS = 1000  # to one process. Past that, the one that has been silent longest is closed
FILES_PER_CONNECTION = 4  # its socket, a stored body, a stored answer, and room for everything else
# Longer than Caddy's two minutes. A proxy must be the first to close, or it sends into a closed connection.
IDLE_SECONDS = 150
OPTIONS = {
    "threads": THREADS,
    "backlog": BACKLOG,
    "channel_timeout": IDLE_SECONDS,
    "cleanup_interval": 2,
    "max_request_header_size": 64 * 1024,
    "inbuf_overflow": 128 * 1024,  # a larger body goes to a temporary file
    "recv_bytes": 32 * 1024,
    "connection_limit": sys.maxsize,  # it would shut newcomers out
    "max_request_body_size": sys.maxsize,  # connections.Request decides
    "outbuf_high_watermark": sys.maxsize,  # it would make a thread wait for a slow reader
    "clear_untrusted_proxy_headers": False,  # Django decides, by TAGREC_PROXIES
    "log_socket_errors": False,
    "ident": "tagrec",
}


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
    except (OSError, UnicodeError):
        raise InputError(f"--host must be a name or address of this machine, not '{host}'.") from None
    try:
        return socket.create_server(address, family=family, backlog=BACKLOG)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"Cannot listen on {host} port {port}: {cause}. Try another --port.") from None


def serve(listener: socket.socket, host: str, metrics_folder: str) -> None:
    """Be one web process. After SIGTERM, finish the requests that have arrived whole."""
    settings.ALLOWED_HOSTS.append(host)
    # Requests already run side by side. The variable is for any BLAS that is loaded later.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1)
    metrics.share_through(metrics_folder)
    most = _allow_files(MOST_CONNECTIONS * FILES_PER_CONNECTION) // FILES_PER_CONNECTION
    sockets: dict[int, Any] = {}
    server = create_server(get_wsgi_application(), sockets, sockets=[listener], **OPTIONS)
    server.channel_class = Connection
    connections = server.active_channels.values()
    poll = partial(wasyncore.loop, timeout=1, use_poll=True, map=sockets, count=1)
    stopping = threading.Event()

    def stop(*_: object) -> None:
        stopping.set()
        server.pull_trigger()

    signal.signal(signal.SIGTERM, stop)
    while not stopping.is_set():
        poll()
        if len(connections) > most and (waiting := [one for one in connections if not one.requests]):
            min(waiting, key=attrgetter("last_activity")).handle_close()
    server.accepting = False
    while any(one.is_busy for one in connections):
        poll()


def _allow_files(wanted: int) -> int:
    """How many of them this process may open. Systems start it at 256 or 1,024."""
    usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
    if usual != resource.RLIM_INFINITY and usual < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, most))
    return allowed
