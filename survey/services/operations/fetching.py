"""One GET to an outside service, limited in size and in its whole time."""

import io
import socket
import time
import zlib
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib import request as urllib_request
from urllib.error import HTTPError
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
GZIP = 16 + zlib.MAX_WBITS


class NoAnswer(Exception):
    """One request failed, which need not mean that others will. It never holds the address."""


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    retry_after: str

    def pause(self, otherwise: float) -> float:
        """Retry-After is a number of seconds or a date."""
        try:
            if self.retry_after.strip().isdecimal():
                return int(self.retry_after)
            return parsedate_to_datetime(self.retry_after).timestamp() - time.time()
        except (ValueError, OverflowError):
            return otherwise


def get(request: urllib_request.Request, seconds: float, most_bytes: int) -> Reply:
    """The reply, of any status. `most_bytes` holds before and after decompression."""
    request.add_header("Accept-Encoding", "gzip")
    # By default urllib asks macOS for its proxies, which can crash a forked worker.
    proxies = urllib_request.ProxyHandler(urllib_request.getproxies_environment())
    opener = urllib_request.build_opener(proxies, _SameHost, _Until(time.monotonic() + seconds))
    try:
        try:
            response = opener.open(request, timeout=seconds)
        except HTTPError as error:
            response = error
        with response:
            body = response.read(most_bytes + 1)
        if len(body) <= most_bytes and response.headers.get("Content-Encoding") == "gzip":
            body = zlib.decompressobj(GZIP).decompress(body, most_bytes + 1)
    except (OSError, HTTPException, ValueError, zlib.error) as error:
        cause = getattr(error, "reason", error)
        raise NoAnswer(_("too slow") if isinstance(cause, TimeoutError) else type(cause).__name__) from None
    if len(body) > most_bytes:
        raise NoAnswer(_("too large a reply"))
    return Reply(response.status, body, response.headers.get("Retry-After", ""))


class _SameHost(urllib_request.HTTPRedirectHandler):
    """A reply cannot send the site to any other server."""

    def redirect_request(self, request: Any, response: Any, *details: Any) -> Any:
        if urlsplit(details[-1])[:2] != urlsplit(request.full_url)[:2]:
            return None
        response.close()  # or urllib would read all of it
        return super().redirect_request(request, response, *details)


class _Until(urllib_request.HTTPHandler, urllib_request.HTTPSHandler):
    """urllib's timeout is for each read, so a reply that drips would never reach it."""

    def __init__(self, deadline: float) -> None:
        super().__init__()
        self._deadline = deadline

    def do_open(self, http_class: Any, request: Any, **options: Any) -> HTTPResponse:  # type: ignore[override]
        def respond(sock: socket.socket, *arguments: Any, **named: Any) -> HTTPResponse:
            timed: Any = _TimedSocket(sock, self._deadline)
            return HTTPResponse(timed, *arguments, **named)

        def connect(*arguments: Any, **named: Any) -> Any:
            connection = http_class(*arguments, **named)
            connection.response_class = respond
            return connection

        return super().do_open(connect, request, **options)


class _TimedSocket(io.RawIOBase):
    """As much of a socket as a response reads from."""

    def __init__(self, sock: socket.socket, deadline: float) -> None:
        self._socket, self._file, self._deadline = sock, sock.makefile("rb", buffering=0), deadline

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        return self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()
