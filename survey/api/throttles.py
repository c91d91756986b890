"""Request rates, counted in this process's memory so that they cost no query."""

import math
import threading
from collections import Counter
from collections.abc import Hashable
from time import monotonic
from typing import Any

from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from survey.services.people.throttle import client_address

WINDOW_SECONDS = 60


class Rate:
    """So many requests a window for each caller. All counts end together, which bounds the memory."""

    def __init__(self, most: int) -> None:
        self.most, self._ends = most, 0.0
        self._counts: Counter[Hashable] = Counter()
        self._lock = threading.Lock()

    def count(self, caller: Hashable) -> None:
        with self._lock:
            now = monotonic()
            if now >= self._ends:
                self._counts, self._ends = Counter(), now + WINDOW_SECONDS
            self._counts[caller] += 1
            if self._counts[caller] > self.most:
                raise Throttled(math.ceil(self._ends - now), f"The limit is {self.most:,} requests a minute.")


PER_USER, PER_STRANGER = Rate(30_000), Rate(10_000)


def count_stranger(request: Request) -> None:
    """No login, or a wrong token. People with a good one at the same address are not held up."""
    PER_STRANGER.count(client_address(request))


class PerCaller(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if request.user.is_authenticated:
            PER_USER.count(request.user.pk)
        else:
            count_stranger(request)
        return True
