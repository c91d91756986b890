"""Bringing one person's ratings from another service: read, preview, review, apply, undo."""

from survey.services.rating_imports.preview import choose, current, discard, reopen, rows_of
from survey.services.rating_imports.reading import read_file, start
from survey.services.rating_imports.writing import apply, undo

__all__ = ["apply", "choose", "current", "discard", "read_file", "reopen", "rows_of", "start", "undo"]
