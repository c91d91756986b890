"""Bringing one person's ratings from another service: read, preview, review, apply, undo."""

from survey.services.rating_imports.merges import before_merge
from survey.services.rating_imports.preview import (
    choose,
    current,
    discard,
    doubted,
    reopen,
    replace_newer,
    rows_of,
)
from survey.services.rating_imports.reading import answer, read_file, start
from survey.services.rating_imports.writing import apply, forget, undo

__all__ = [
    "answer",
    "apply",
    "before_merge",
    "choose",
    "current",
    "discard",
    "doubted",
    "forget",
    "read_file",
    "reopen",
    "replace_newer",
    "rows_of",
    "start",
    "undo",
]
