"""The web server: Gunicorn, on a socket that is opened first so that a busy port fails at once."""

import logging
import os
import shutil
import socket
import tempfile
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from gunicorn.app.base import BaseApplication
from threadpoolctl import threadpool_limits

from recommender.errors import InputError
from survey.views import metrics
from tagrec_site.supervisor import GRACE_SECONDS

THREADS = 4
BACKLOG = 2048
SHARED_MEMORY = "/dev/shm"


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


class Server(BaseApplication):
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        # In memory where possible: writing to a mapped file on a full disk kills the process.
        where = SHARED_MEMORY if os.access(SHARED_MEMORY, os.W_OK) else None
        self._counts = tempfile.mkdtemp(prefix="tagrec-metrics-", dir=where)
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{os.dup(self._listener.fileno())}",  # Gunicorn closes the one that it is given
            "workers": settings.WEB_WORKERS,
            "worker_class": "gthread",
            "threads": THREADS,
            "preload_app": True,
            "graceful_timeout": GRACE_SECONDS - 1,
            "loglevel": "warning",
            "worker_tmp_dir": str(settings.DATA_DIR),
            "on_exit": lambda arbiter: shutil.rmtree(self._counts, ignore_errors=True),
            "control_socket_disable": True,
            # Gunicorn trusts these from loopback by default. Django decides, by TAGREC_PROXIES.
            "forwarded_allow_ips": "",
            "secure_scheme_headers": {},
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        # Requests already run side by side. The variable is for any BLAS that is loaded later.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        threadpool_limits(1)
        metrics.share_through(self._counts)
        # Gunicorn quotes a request that it cannot parse. Its own handler would not mask it.
        gunicorn_log = logging.getLogger("gunicorn.error")
        gunicorn_log.handlers, gunicorn_log.propagate = [], True
        return get_wsgi_application()
