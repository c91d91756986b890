"""Reading the ratings that one person has exported from another service."""

import re
from pathlib import Path

from recommender.errors import InputError
from recommender.exports.rows import Export, check_rows, check_size
from recommender.exports.sheets import read_sheet
from recommender.exports.trakt import read_trakt
from recommender.readers.delimited import as_utf8
from recommender.readers.source import File, Source, open_source

_IGNORED_FOLDERS = {"deleted", "orphaned", "likes", "lists"}
_PART = re.compile(r"ratings.*\.json|letterboxd(?:-\d+)?\.csv")  # of Trakt's export, and of ours


def read_export(path: Path, name: str = "") -> Export:
    """A file, zip or unpacked folder. What it holds decides its kind; `name` is for messages."""
    name = name or path.name
    try:
        if not path.is_dir():
            check_size(name, path.stat().st_size)
            data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error
    export = _read_archive(path, name) if path.is_dir() or data[:4] == b"PK\3\4" else _read(name, data)
    if not export.rows:
        raise InputError(f"{name} lists no ratings.")
    return export


def _read(name: str, data: bytes) -> Export:
    data = as_utf8(name, data)
    if not data.strip():
        raise InputError(f"{name} is empty.")
    return read_trakt(name, data) if re.match(rb'\s*(?:\{|\[\s*[][{"\d])', data) else read_sheet(name, data)


def _read_archive(path: Path, name: str) -> Export:
    try:
        with open_source(path) as source:
            files = _chosen(Source(name, [file for file in source.files if not _is_ignored(file)]))
            check_size(f"Unpacked, {name}", sum(file.size for file in files))
            exports = [_read(file.name, file.read()) for file in files]
    except InputError as error:
        if str(error).startswith(f"{path} "):  # worded for data sets, and naming the server's own copy
            raise InputError(f"{name} is damaged, or holds too many files. Download it again.") from error
        raise
    rows = [row for export in exports for row in export.rows]
    check_rows(name, len(rows))
    for row in rows:
        row.fallback = len(files) > 1 and row.file.lower() == "diary.csv"
    return Export(exports[0].service, rows)


def _is_ignored(file: File) -> bool:
    return any(folder.lower() in _IGNORED_FOLDERS for folder in file.path.parent.parts)


def _chosen(source: Source) -> list[File]:
    if source.find("workbook.xml") or source.find("content.xml"):
        raise InputError(f"{source.name} is a workbook. Save it as CSV first.")
    letterboxd = [file for file in map(source.find, ("ratings.csv", "diary.csv")) if file]
    parts = [file for file in source.files if _PART.fullmatch(file.name.lower())]
    others = [file for file in source.files if file.path.suffix.lower() in (".csv", ".tsv", ".json")]
    if not (letterboxd or parts or len(others) == 1):
        raise InputError(f"{source.name} holds no ratings.csv, diary.csv or ratings-movies.json.")
    return letterboxd or parts or others
