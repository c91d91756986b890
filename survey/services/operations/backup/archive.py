"""The backup file: a zip of a manifest, each table's rows in JSON parts, and the uploaded files."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from recommender.errors import InputError

FORMAT, VERSION = "tagrec backup", 1
MANIFEST = "manifest.json"
MOST_PART_MEGABYTES = 200
# What zipfile and json raise on bytes that are not what they should be.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OverflowError)


def part_name(label: str, number: int) -> str:
    return f"tables/{label}/{number}.json"


def file_name(name: str) -> str:
    return f"files/{name}"


class Archive:
    """Reads one. The zip's checksums show damage as each member is read."""

    def __init__(self, path: Path, members: zipfile.ZipFile) -> None:
        self.path, self._members = path, members
        manifest: Any = self._json(MANIFEST) if MANIFEST in members.namelist() else None
        match manifest:
            case {"format": str(name), "version": int(version)} if name == FORMAT:
                if version > VERSION:
                    raise self.newer(f"its format is version {version}")
            case _:
                raise InputError(f"{path} is not a tagrec backup. Data sets go in with `tagrec import_data`.")
        try:
            self.migrations = {(str(app), str(name)) for app, name in manifest["migrations"]}
            self.files = [str(name) for name in manifest["files"]]
            tables = manifest["tables"].items()
            self.columns = {label: list(map(str, table["columns"])) for label, table in tables}
            self.counts = {label: int(table["rows"]) for label, table in tables}
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            raise self.damaged("its manifest is incomplete") from None

    def parts(self, label: str) -> Iterator[list[list[Any]]]:
        """That table's rows, some thousands at a time."""
        left, number, width = self.counts[label], 0, len(self.columns[label])
        while left:
            rows = self._json(part_name(label, number))
            is_table = isinstance(rows, list) and set(map(type, rows)) == {list}
            if not is_table or set(map(len, rows)) != {width} or len(rows) > left:
                raise self.damaged(f"{label} does not match the manifest")
            yield rows
            left, number = left - len(rows), number + 1

    def extract(self, name: str, folder: Path) -> None:
        if not name or "\0" in name or Path(name).is_absolute() or ".." in Path(name).parts:
            raise self.damaged(f"{name!r} is no name for an uploaded file")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as target, self._member(file_name(name)) as source:
            shutil.copyfileobj(source, target)

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self.path} is damaged: {cause}.")

    def newer(self, cause: str) -> InputError:
        return InputError(f"{self.path} was made by a newer release of tagrec ({cause}). Upgrade first.")

    def _json(self, name: str) -> Any:
        with self._member(name) as member:
            text = member.read(MOST_PART_MEGABYTES * 10**6 + 1)
            if len(text) <= MOST_PART_MEGABYTES * 10**6:
                return json.loads(text)
        raise self.damaged(f"{name} is larger than {MOST_PART_MEGABYTES} MB")

    @contextmanager
    def _member(self, name: str) -> Iterator[IO[bytes]]:
        try:
            entry = self._members.getinfo(name)
            # Only these two are unpacked a piece at a time.
            if (
                entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
                or entry.header_offset < 0
            ):
                raise zipfile.BadZipFile
            with self._members.open(entry) as member:
                yield member
        except _UNREADABLE:
            raise self.damaged(f"{name} is missing or cannot be read") from None


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        members = zipfile.ZipFile(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except _UNREADABLE:
        raise InputError(f"{path} is not a tagrec backup, or is cut short.") from None
    with members:
        yield Archive(path, members)
