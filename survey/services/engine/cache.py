"""The one cache: results that a process keeps for as long as what they were worked out from stands."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Literal, TypeVar, cast

import numpy as np
from cachetools import LRUCache

from survey.models import User
from survey.models.engine.state import SiteState

Work = TypeVar("Work", bound=Callable[..., Any])

_lock = threading.Lock()
_kept: dict[Callable[..., Any], tuple[Hashable, LRUCache[Hashable, Any]]] = {}


@dataclass(frozen=True)
class Stamp:
    """Which version of the site a result is for. A `Site` is one too."""

    catalogue_version: int
    snapshot_folder: str

    @staticmethod
    def read() -> "Stamp":
        """For pages that need no snapshot."""
        return Stamp(
            *SiteState.objects.values_list("catalogue_changes", "snapshot_folder").first() or (0, "")
        )


def cached(
    keep: int, depends_on: Literal["site", "catalogue", "film tags"] = "site"
) -> Callable[[Work], Work]:
    """Keep the last results of a function whose first argument is a `Stamp`. Callers must not change them.

    A `User` among the other arguments stands for that person as they now are. All the results go when the
    stamp moves on, so that none holds an old snapshot open.
    """

    def decorate(work: Work) -> Work:
        @wraps(work)
        def look_up(stamp: Any, *arguments: Any) -> Any:
            version, key = _version(stamp, depends_on), tuple(map(_key, arguments))
            with _lock:
                if work not in _kept or _kept[work][0] != version:
                    _kept[work] = version, LRUCache(keep)
                if key in (results := _kept[work][1]):
                    return results[key]
            result = work(stamp, *arguments)
            with _lock:
                results[key] = result
            return result

        return cast(Work, look_up)

    return decorate


def clear() -> None:
    with _lock:
        _kept.clear()


def _version(stamp: Any, depends_on: str) -> Hashable:
    if depends_on == "film tags":
        return stamp.snapshot.tags_digest
    return stamp.catalogue_version, depends_on == "site" and stamp.snapshot_folder


def _key(argument: Any) -> Hashable:
    if isinstance(argument, User):
        return argument.pk, argument.version
    return argument.tobytes() if isinstance(argument, np.ndarray) else argument
