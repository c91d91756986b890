"""Threads for array work, during which NumPy and SciPy let go of the interpreter."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
THREADS = min(os.cpu_count() or 1, 8)

_libraries = cache(ThreadpoolController)


def in_parallel(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """The jobs' results, in order."""
    if len(jobs) < 2:
        return [job() for job in jobs]
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda job: job(), jobs))
