"""One client's connection. Waitress reads a whole request before a thread gets it, so slow clients hold none.

It has one limit for all bodies, which would let a stranger fill the disk with what only an admin may send.
"""

import socket
from collections.abc import Sized
from contextlib import suppress

from django.conf import settings
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from survey.views.operations import body_limits


class Request(HTTPRequestParser):
    body_rcv: Sized | None
    is_cut_short = False
    _most_bytes: int | None = None

    def received(self, data: bytes) -> int:
        used = super().received(data)
        if self.body_rcv is not None and not self.error:
            size = self.content_length or len(self.body_rcv)  # a chunked body declares none
            if self._is_too_large(size):
                # Django gets the size without the body, and words the refusal.
                self.close()
                self.body_rcv, self.headers["CONTENT_LENGTH"] = None, str(size)
                self.completed = self.connection_close = self.is_cut_short = True
        if self.completed and not self.empty and used < len(data):
            self.connection_close = True  # or answers to pipelined requests could pile up unread
        return used

    def _is_too_large(self, size: int) -> bool:
        if size <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return False
        if self._most_bytes is None:
            cookies, authorization = (self.headers.get(name, "") for name in ("COOKIE", "AUTHORIZATION"))
            self._most_bytes = body_limits.most_to_store(self.path, cookies, authorization)
        return size > self._most_bytes


class Connection(HTTPChannel):
    parser_class = Request
    will_close: bool
    _may_still_send = False

    @property
    def is_busy(self) -> bool:
        return bool(self.requests or self.total_outbufs_len)

    def writable(self) -> bool:
        # A thread sends what it can by itself. Polling meanwhile would only compete with it for the GIL.
        return not self.requests and super().writable()

    def service(self) -> None:
        self._may_still_send = self.requests[0].is_cut_short or bool(self.requests[0].error)
        super().service()

    def handle_close(self) -> None:
        """After a refusal, first discard the rest. Closing on unread bytes would destroy the answer."""
        if self._may_still_send and self.will_close and self.connected and not self.is_busy:
            self._may_still_send = self.will_close = False
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
        else:
            super().handle_close()
