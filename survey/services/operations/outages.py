"""Telling trouble that passes, such as a full disk or an absent database, from a bug."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError

NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Unavailable(Exception):
    """Something that the request needs is failing, and will be tried again later."""


def is_outage(error: BaseException | None) -> bool:
    if isinstance(error, OperationalError):
        return _sqlite_code(error) != sqlite3.SQLITE_ERROR  # SQLite reports wrong SQL with this class too
    return isinstance(error, Unavailable | MemoryError) or is_out_of_space(error)


def is_out_of_space(error: BaseException | None) -> bool:
    if isinstance(error, OperationalError):
        return _sqlite_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
    return isinstance(error, OSError) and error.errno in NO_SPACE


def _sqlite_code(error: OperationalError) -> int | None:
    return getattr(error.__cause__, "sqlite_errorcode", None)


@contextmanager
def ignored() -> Iterator[None]:
    """Around a write that a reader can do without."""
    try:
        yield
    except Exception as error:
        if not is_outage(error):
            raise
