"""A folder or a zip, as files that are found by name."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from pathlib import Path, PurePosixPath
from typing import IO

from recommender.errors import InputError

MAX_FILE_BYTES = 1_500_000_000  # unpacked; the ratings of MovieLens 32M are under 1 GB
MAX_ENTRIES = 10_000
MAX_DEPTH = 3  # sub-folders searched

# zipfile raises RuntimeError for a password and for a feature that it lacks.
_UNREADABLE = (OSError, EOFError, RuntimeError, UnicodeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # inside the location
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.path.name

    def read(self, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        return b"".join(self.pieces(max_bytes, max_bytes))

    def pieces(self, length: int, max_bytes: int = MAX_FILE_BYTES) -> Iterator[bytes]:
        if self.size > max_bytes:
            raise InputError(f"{self.name} is {self.size:,} bytes. The limit is {max_bytes:,}.")
        with self.reading() as stream:
            for start in range(0, self.size, length):  # no further, whatever a zip really holds
                yield stream.read(min(length, self.size - start))

    @contextmanager
    def reading(self) -> Iterator[IO[bytes]]:
        try:
            with self.open() as stream:
                yield stream
        except _UNREADABLE as error:
            cause = "it has a password" if "password" in str(error) else error
            raise InputError(f"{self.name} cannot be read: {cause}.") from error


@dataclass(frozen=True)
class Location:
    name: str
    files: list[File]

    def find(self, *names: str, beside: File | None = None) -> File | None:
        """A file with one of these names, in any letter case: next to `beside`, or nearest the top."""
        found = [file for file in self.files if file.name.lower() in names]
        if beside:
            found = [file for file in found if file.path.parent == beside.path.parent]
        found.sort(key=lambda file: (len(file.path.parts), file.path))
        for first, other in pairwise(file.path for file in found):
            if len(other.parts) > len(first.parts):
                break
            if other.parent != first.parent or other.name.lower() == first.name.lower():
                raise InputError(f"{self.name} holds both {first} and {other}. Give one data set at a time.")
        return found[0] if found else None


@contextmanager
def open_location(path: Path) -> Iterator[Location]:
    with ExitStack() as stack:
        try:
            entries = _walk(path) if path.is_dir() else _members(stack.enter_context(zipfile.ZipFile(path)))
            files = list(islice(entries, MAX_ENTRIES + 1))
        except FileNotFoundError as error:
            raise InputError(f"{path} does not exist.") from error
        except zipfile.BadZipFile as error:
            advice = (
                f"If it is one file of a data set, give the folder that holds it: {path.resolve().parent}"
            )
            raise InputError(f"{path} is neither a folder nor a complete zip. {advice}") from error
        except _UNREADABLE as error:
            raise InputError(f"{path} cannot be read: {error}.") from error
        if len(files) > MAX_ENTRIES:
            raise InputError(f"{path} holds more than {MAX_ENTRIES:,} files. Give the data set's own folder.")
        yield Location(str(path), files)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _walk(top: Path) -> Iterator[File]:
    for folder, children, names in os.walk(top):
        inside = PurePosixPath(*Path(folder).relative_to(top).parts)
        children[:] = [name for name in children if len(inside.parts) < MAX_DEPTH and not _is_hidden(name)]
        for name in names:
            path = Path(folder, name)
            if path.is_file():
                yield File(inside / name, path.stat().st_size, partial(io.FileIO, path))


def _members(archive: zipfile.ZipFile) -> Iterator[File]:
    for member in archive.infolist():
        path = PurePosixPath(member.filename.replace("\\", "/"))
        if not member.is_dir() and not any(map(_is_hidden, path.parts)):
            yield File(path, member.file_size, partial(_open_member, archive, member))


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile unpacks bzip2 and LZMA with no bound, so a few kilobytes could take all the memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("it is not packed with Deflate, the usual method. Zip it again with that")
    return archive.open(member)
