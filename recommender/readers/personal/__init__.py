"""Reading the ratings that one person has exported from another service."""

import re
from pathlib import Path

from recommender.errors import InputError
from recommender.readers.personal.layouts import LETTERBOXD, OWN_DATA
from recommender.readers.personal.rating_column import Answers
from recommender.readers.personal.rows import Export, check_rows, check_size
from recommender.readers.personal.sheets import add_own_tags, read_sheet
from recommender.readers.personal.trakt import read_trakt
from recommender.readers.tables.location import File, Location, open_location
from recommender.readers.tables.text import as_utf8

_IGNORED_FOLDERS = {"deleted", "orphaned", "likes", "lists"}
_PART = re.compile(r"ratings.*\.json|letterboxd(?:-\d+)?\.csv")  # of Trakt's export, and of ours


def read_export(path: Path, name: str = "", answers: Answers | None = None) -> Export:
    """A file, zip or unpacked folder. What it holds decides its kind; `name` is for messages.

    Raises a `Question` if the file does not settle which ratings are the person's own, or their scale.
    """
    name, answers = name or path.name, answers or Answers()
    try:
        if not path.is_dir():
            check_size(name, path.stat().st_size)
            data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error
    is_archive = path.is_dir() or data[:4] == b"PK\3\4"
    export = _read_archive(path, name, answers) if is_archive else _read(name, data, answers)
    if not export.rows:
        raise InputError(f"{name} lists no ratings.")
    return export


def _read(name: str, data: bytes, answers: Answers) -> Export:
    data = as_utf8(name, data)
    if not data.strip():
        raise InputError(f"{name} is empty.")
    is_json = re.match(rb'\s*(?:\{|\[\s*[][{"\d])', data)
    return read_trakt(name, data) if is_json else read_sheet(name, data, answers)


def _read_archive(path: Path, name: str, answers: Answers) -> Export:
    try:
        with open_location(path) as location:
            return _read_files(
                Location(name, [file for file in location.files if not _is_ignored(file)]), answers
            )
    except InputError as error:
        if str(error).startswith(f"{path} "):  # worded for data sets, and naming the server's own copy
            raise InputError(f"{name} is damaged, or holds too many files. Download it again.") from error
        raise


def _read_files(location: Location, answers: Answers) -> Export:
    unpacked = 0

    def content(file: File) -> bytes:
        nonlocal unpacked
        check_size(f"Unpacked, {location.name}", unpacked := unpacked + file.size)
        return file.read()

    first, *others = _chosen(location)
    export = _read(first.name, content(first), answers)
    if export.service == OWN_DATA and (tags := location.find("tags.csv", beside=first)):
        add_own_tags(export, tags.name, as_utf8(tags.name, content(tags)))
    if export.service == LETTERBOXD and (reviews := location.find("reviews.csv", beside=first)):
        others += [reviews] if reviews != first else []  # a review with no date is not in the diary
    for file in others:
        rows = _read(file.name, content(file), answers).rows if file.size else []
        for row in rows:
            row.fallback = first.name.lower() == "ratings.csv"
        export.rows.extend(rows)
        check_rows(location.name, len(export.rows))
    return export


def _is_ignored(file: File) -> bool:
    return any(folder.lower() in _IGNORED_FOLDERS for folder in file.path.parent.parts)


def _chosen(location: Location) -> list[File]:
    if location.find("workbook.xml") or location.find("content.xml"):
        raise InputError(f"{location.name} is a workbook. Save it as CSV first.")
    letterboxd = [file for file in map(location.find, ("ratings.csv", "diary.csv")) if file]
    parts = [file for file in location.files if _PART.fullmatch(file.name.lower())]
    others = [file for file in location.files if file.path.suffix.lower() in (".csv", ".tsv", ".json")]
    if not (letterboxd or parts or len(others) == 1):
        raise InputError(f"{location.name} holds no ratings.csv, diary.csv or ratings-movies.json.")
    return letterboxd or parts or others
