import os
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.files import locks


@contextmanager
def exclusive(name: str, *, wait: bool = True, keep_file: bool = True) -> Iterator[bool]:
    """Hold the site-wide lock of that name; yields whether it was had. A killed holder releases it.

    A kept file lets the lock be taken on a full disk. Names that are without number should not keep one.
    """
    path = settings.DATA_DIR / "locks" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    while True:
        with path.open("ab") as file:
            had = locks.lock(file, locks.LOCK_EX if wait else locks.LOCK_EX | locks.LOCK_NB)
            if had and not os.fstat(file.fileno()).st_nlink:
                continue  # its last holder removed this file after we opened it
            try:
                yield had
            finally:
                if had and not keep_file:
                    path.unlink(missing_ok=True)
            return
