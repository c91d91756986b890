"""Pages of a list that changes while it is read.

Rating a film can move it or take it off the list, and then the twenty-first film is no longer the one that
followed page 1. So a link names its page by the sort key at which it begins or ends: `2_after_-35_1204`.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.core.paginator import Page, Paginator

_CURSOR = re.compile(r"([0-9]+)_(after|before)((?:_-?[0-9]+(?:\.[0-9]+)?)+)")


class Sorted(Sequence[Any]):
    """Rows, and the columns of numbers that they are sorted by. Keys ascend, and no two are equal."""

    def __init__(self, rows: Any, keys: Sequence[np.ndarray]) -> None:
        self.rows, self.keys = rows, keys

    def __len__(self) -> int:
        return len(self.keys[0])

    def __getitem__(self, place: Any) -> Any:
        return self.rows[place]

    def key(self, place: int) -> list[float]:
        return [float(column[place]) for column in self.keys]


class CursorPaginator(Paginator):
    """Use one for one request: the pages are cut around the one that is asked for."""

    object_list: Sorted

    def get_page(self, number: Any) -> Page:
        """`number` may also be what `cursor` gave."""
        size = self.per_page
        start, stop = self._window(str(number))
        self.edges = [0, *range(start % size or size, start + 1, size), *range(stop, self.count, size)]
        self.num_pages = len(self.edges)
        return Page(self.object_list[start:stop], self.edges.index(start) + 1, self)

    def cursor(self, number: int, current: int) -> str:
        """The name of a page, in a link from the current one."""
        if number == current == 1:
            return "1"
        is_earlier = number < current
        side, place = ("before", self.edges[number]) if is_earlier else ("after", self.edges[number - 1] - 1)
        key = (np.format_float_positional(part, trim="-") for part in self.object_list.key(place))
        return "_".join([str(number), side, *key])

    def _window(self, name: str) -> tuple[int, int]:
        size, places = self.per_page, range(self.count)
        if not (cursor := _CURSOR.fullmatch(name)):
            start = (Paginator(places, size).get_page(name).number - 1) * size
            return start, start + size
        key = [float(part) for part in cursor[3].split("_")[1:]]
        if cursor[2] == "after":
            start = bisect_right(places, key, key=self.object_list.key)
            start = start if start < self.count else max(self.count - size, 0)
            return start, start + size
        stop = bisect_left(places, key, key=self.object_list.key) or size
        # Page 1 stretches to take in the rows that have moved to the top.
        return 0 if cursor[1] == "1" and stop <= 2 * size else max(stop - size, 0), stop
