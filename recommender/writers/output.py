"""Writing a result without ever leaving half of it."""

import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from recommender.errors import InputError


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or a file that is replaced only when the block succeeds."""
    if path is None or str(path) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            yield sys.stdout
            sys.stdout.flush()
        except BrokenPipeError:  # the reader has seen enough, as `head` does; Python flushes again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    with naming_faults(path):
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            # A pipe or device is written in place; a folder or read-only file raises.
            with path.open("w", encoding="utf-8", newline="") as stream:
                yield stream
        else:
            with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
                yield stream


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A new file that takes the place of `path` when the block succeeds, and is removed otherwise."""
    target = path.resolve()
    draft = target.with_name(f".tagrec-{os.urandom(8).hex()}.part")
    draft.touch(exist_ok=False)
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
