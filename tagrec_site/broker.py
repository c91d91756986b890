"""The broker used when there is no Redis: a folder for each queue, and a file for each message.

Kombu's own filesystem transport writes messages and routing tables in place, where another process can
read them half-written, and passes every message through the system's temporary folder.
"""

import os
import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads

MOST_WAITING = 1000  # in one queue. Further messages are dropped, and the sweep finds their work


class Channel(virtual.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        draft = self._folder(queue) / f"{time.time_ns()}_{uuid.uuid4()}"
        draft.parent.mkdir(parents=True, exist_ok=True)
        if self._size(queue) >= MOST_WAITING:
            return
        try:
            draft.write_text(dumps(message))
            draft.rename(draft.with_suffix(".msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for name in sorted(self._waiting(queue)):
            path = self._folder(queue) / name
            # Whoever removes the file has the message. One that a power cut emptied is dropped.
            with suppress(FileNotFoundError, ValueError):
                content = path.read_bytes()
                path.unlink()
                return loads(content)
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._waiting(queue))

    def _purge(self, queue: str) -> int:
        waiting = self._waiting(queue)
        for name in waiting:
            (self._folder(queue) / name).unlink(missing_ok=True)
        return len(waiting)

    def _waiting(self, queue: str) -> list[str]:
        with suppress(FileNotFoundError):
            # Names, since making paths of a full queue would slow each rating down.
            return [name for name in os.listdir(self._folder(queue)) if name.endswith(".msg")]  # noqa: PTH208
        return []

    def _folder(self, queue: str) -> Path:
        return Path(self.connection.client.transport_options["folder"], queue)


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "filesystem"

    def drain_events(self, connection: Any, *args: Any, **kwargs: Any) -> None:
        # Celery notices a request to stop only between these calls, and its own timeout is two seconds.
        super().drain_events(connection, timeout=self.polling_interval)
