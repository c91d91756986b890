"""Bringing one person's ratings and lists from another service: read, preview, review, apply, undo."""

from survey.services.ratings.imports.merges import before_merge
from survey.services.ratings.imports.preview import (
    NEW_FILM,
    Choice,
    choose,
    coming,
    current,
    discard,
    doubted,
    reopen,
    replace_newer,
    rows_of,
)
from survey.services.ratings.imports.reading import answer, read_file, start
from survey.services.ratings.imports.skipped import bring_in, kept
from survey.services.ratings.imports.writing import apply, forget, undo
