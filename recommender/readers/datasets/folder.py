"""The files of one data set, read with progress."""

import gzip
import io
from collections.abc import Iterable, Iterator

from recommender.errors import InputError
from recommender.progress import Progress
from recommender.readers.datasets.skipped import Skipped
from recommender.readers.tables.delimited import MAX_LINE_BYTES
from recommender.readers.tables.location import File, Location

STEP = "Reading the data set"
BLOCK_BYTES = 1 << 24
MAX_STREAMED_BYTES = 10_000_000_000  # unpacked


class Folder:
    """Those of a layout's files that stand beside its main file, by lower-case name without .gz."""

    def __init__(self, location: Location, main: File, names: Iterable[str], progress: Progress) -> None:
        self._files: dict[str, File] = {}
        for name in names:
            if file := location.find(name, beside=main):
                self._files.setdefault(name.removesuffix(".gz"), file)
        self._location_name, self._main, self._progress = location.name, main, progress
        self.skipped = Skipped()
        self._done, self._total = 0, sum(file.size for file in self._files.values())

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def name(self, name: str) -> str:
        """The file's name as it is really spelt."""
        if name not in self:
            raise InputError(f"{self._location_name} has {self._main.name} but no {name} beside it.")
        return self._files[name].name

    def size(self, name: str) -> int:
        return self._files[name].size

    def read(self, name: str) -> bytes:
        self._progress(STEP, self._done, self._total)
        file, whole = self._files[name], io.BytesIO()
        self._done += file.size
        for piece in file.pieces(MAX_LINE_BYTES):
            if len(piece) == MAX_LINE_BYTES and b"\n" not in piece and b"\r" not in piece:
                raise _long_line(file)
            whole.write(piece)
        return whole.getvalue()

    def blocks(self, name: str, step: str) -> Iterator[bytes]:
        """A file too large to hold, unpacked, in runs of whole lines."""
        file, unpacked = self._files[name], 0
        with file.reading() as raw:
            stream = gzip.GzipFile(fileobj=raw) if file.name.lower().endswith(".gz") else raw
            self._progress(step, 0, file.size)
            while block := stream.read(BLOCK_BYTES):
                rest = stream.readline(MAX_LINE_BYTES)
                unpacked += len(block) + len(rest)
                if len(rest) == MAX_LINE_BYTES:
                    raise _long_line(file)
                if unpacked > MAX_STREAMED_BYTES:
                    raise InputError(f"{file.name} unpacks to more than {MAX_STREAMED_BYTES:,} bytes.")
                yield block + rest
                self._progress(step, raw.tell(), file.size)

    def finish(self) -> None:
        if self._done:
            self._progress(STEP, self._total, self._total)


def _long_line(file: File) -> InputError:
    return InputError(
        f"{file.name} has a line of more than {MAX_LINE_BYTES:,} bytes. Each row needs its own line."
    )
