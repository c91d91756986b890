"""Reading the ratings, watched films and watchlist that one person has exported from another service."""

import re
from pathlib import Path

from recommender.errors import InputError
from recommender.readers.personal import own_data
from recommender.readers.personal.layouts import LETTERBOXD, OWN_DATA
from recommender.readers.personal.rating_column import Answers
from recommender.readers.personal.rows import Export, check_rows, check_size
from recommender.readers.personal.sheets import read_sheet
from recommender.readers.personal.trakt import read_trakt
from recommender.readers.tables.location import File, Location, open_location
from recommender.readers.tables.text import as_utf8

_IGNORED_FOLDERS = {"deleted", "orphaned", "likes", "lists"}
_PART = re.compile(r"ratings.*\.json|letterboxd(?:-\d+)?\.csv")  # of Trakt's export, and of ours
_LISTS = re.compile(
    r"(?:watched|seen|watchlist|check-?ins)\.csv|(?:watched-movies|(?:lists-)?watchlist)(?:-\d+)?\.json"
)
_HISTORY = re.compile(
    r"(?:watched-)?history(?:-\d+)?\.json"
)  # Trakt's, which has every play of every episode


def read_export(path: Path, name: str = "", answers: Answers | None = None) -> Export:
    """A file, zip or unpacked folder. What it holds decides its kind; `name` is for messages.

    Raises a `Question` if the file does not settle which ratings are the person's own, their scale, or
    which list it is.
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
    if not (export.rows or export.steering):
        raise InputError(f"{name} lists no ratings or films.")
    return export


def _read(name: str, data: bytes, answers: Answers) -> Export:
    data = as_utf8(name, data)
    if not data.strip():
        raise InputError(f"{name} is empty.")
    is_json = re.match(rb'\s*(?:\{|\[\s*[][{"\d])', data)
    return read_trakt(name, data, answers) if is_json else read_sheet(name, data, answers)


def _read_archive(path: Path, name: str, answers: Answers) -> Export:
    try:
        with open_location(path) as location:
            return _read_files(Location(name, location.files), answers)
    except InputError as error:
        if str(error).startswith(f"{path} "):  # worded for data sets, and naming the server's own copy
            raise InputError(f"{name} is damaged, or holds too many files. Download it again.") from error
        raise


def _read_files(whole: Location, answers: Answers) -> Export:
    location = Location(whole.name, [file for file in whole.files if not _is_ignored(file)])
    unused = {file.path: str(file.path) for file in whole.files}
    unpacked = 0

    def content(file: File) -> bytes:
        nonlocal unpacked
        check_size(f"Unpacked, {location.name}", unpacked := unpacked + file.size)
        unused.pop(file.path, None)
        return file.read()

    rated, lists = _chosen(location)
    first = (rated or lists)[0]
    export = _read(first.name, content(first), answers)
    if export.service == LETTERBOXD and (reviews := location.find("reviews.csv", beside=first)):
        rated.append(reviews)  # a review with no date is not in the diary
    for file in (*rated, *lists):
        if file.path not in unused or not (data := content(file)):
            continue
        try:
            rows = _read(file.name, data, answers if file in rated else Answers()).rows
        except InputError as error:
            if file in rated:
                raise
            unused[file.path] = (
                f"{file.path} ({str(error).rstrip('.')})"  # a bad list does not sink the ratings
            )
            continue
        for row in rows:
            row.fallback = first.name.lower() == "ratings.csv"
        export.rows.extend(rows)
        check_rows(location.name, len(export.rows))
    for name, add in own_data.FILES.items() if export.service == OWN_DATA else ():
        if found := location.find(name, beside=first):
            add(export, found.name, as_utf8(found.name, content(found)))
            check_rows(location.name, len(export.rows))
    export.unused.extend(sorted(unused.values()))
    return export


def _is_ignored(file: File) -> bool:
    """Trakt once kept its watchlist in a folder of lists. In Letterboxd's, a list can have any name."""
    folders = {folder.lower() for folder in file.path.parent.parts}
    return bool(folders & _IGNORED_FOLDERS) and not (
        file.path.suffix == ".json" and _LISTS.fullmatch(file.name)
    )


def _chosen(location: Location) -> tuple[list[File], list[File]]:
    """The files of ratings, and the lists."""

    def named(pattern: re.Pattern[str]) -> list[File]:
        return [file for file in location.files if pattern.fullmatch(file.name.lower())]

    if location.find("workbook.xml") or location.find("content.xml"):
        raise InputError(f"{location.name} is a workbook. Save it as CSV first.")
    rated = [file for file in map(location.find, ("ratings.csv", "diary.csv")) if file] or named(_PART)
    lists = named(_LISTS)
    if not any(file.name.lower().startswith("watched-movies") for file in lists):
        lists += named(_HISTORY)
    others = [file for file in location.files if file.path.suffix.lower() in (".csv", ".tsv", ".json")]
    if not (rated or lists or len(others) == 1):
        raise InputError(
            f"{location.name} holds no ratings.csv, watched.csv, watchlist.csv or ratings-movies.json."
        )
    return rated or ([] if lists else others), lists
