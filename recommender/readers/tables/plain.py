"""Published tables, in which the separator is fixed and a quote is a character like any other."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from recommender.errors import InputError
from recommender.readers.tables.delimited import Header, find_header, quoted_columns, split
from recommender.readers.tables.table import Table, fault
from recommender.readers.tables.text import as_utf8

_UNIT = b"\x1f"  # stands for "::", because Arrow splits on one character


def read_headed(name: str, data: bytes, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """One of HetRec's files, in which a few words are garbled as published."""
    return next(stream_headed(name, [data], required, optional, some_garbled=True))


def stream_headed(
    name: str,
    blocks: Iterable[bytes],
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    some_garbled: bool = False,
) -> Iterator[Table]:
    """A table for each block of a tab-separated file with a header."""
    header: Header | None = None
    for block in blocks:
        data = as_utf8(name, block, first_line=header.line + 1 if header else 1, some_garbled=some_garbled)
        if header is None:
            header = find_header(name, data, required)
            # Another separator or a quoted header: a spreadsheet or R saved it again, with CSV's quoting.
            resaved = header.delimiter != "\t" or b'"' in data[: header.end].splitlines()[-1]
            columns = quoted_columns if resaved else _columns
        wanted, cells = header.indices(name, (*required, *optional)), columns(name, data, header)
        yield Table(name, {column: cells[index] for column, index in wanted.items()}, header.line + 1)
        header = replace(header, line=header.line + len(cells[0]), end=0)


def read_bare(name: str, data: bytes, separator: str, columns: Sequence[str], text: str = "") -> Table:
    """A file with no header. Its `text` column, the last but one, may hold the separator "::"."""
    data = as_utf8(name, data)
    if separator == "::":
        if text:
            data = b"".join(_around_text(line, columns.index(text)) for line in io.BytesIO(data))
        else:
            data = data.replace(b"::", _UNIT)
    header = Header(0, 0, _UNIT.decode() if separator == "::" else separator, list(columns))
    cells = _columns(name, data, header, separator)
    return Table(name, dict(zip(columns, cells, strict=True)), 1)


def _around_text(line: bytes, before: int) -> bytes:
    *cells, rest = line.split(b"::", before)
    return _UNIT.join([*cells, *rest.rsplit(b"::", 1)])


def _columns(name: str, data: bytes, header: Header, separator: str = "\t") -> list[pa.ChunkedArray]:
    cells = split(data, header, quoting=False) or split(_evened(name, data, header, separator), header, False)
    if not cells:
        raise InputError(f"{name} has a row that is too long to read.")
    return cells


def _evened(name: str, data: bytes, header: Header, separator: str) -> bytes:
    """The file without empty cells past the last column, and with a last one that an editor trimmed."""
    width, delimiter = len(header.keys), header.delimiter.encode()
    lines, output = io.BytesIO(data), io.BytesIO()
    output.write(lines.read(header.end))
    for number, line in enumerate(lines, header.line + 1):
        if line.count(delimiter) != width - 1:
            cells = line.removesuffix(b"\n").split(delimiter)
            cut_short = len(cells) < max(width - 1, 2) and b"".join(cells).strip()
            if cut_short or b"".join(cells[width:]).strip():
                cause = f"a row needs {width} cells separated by {separator!r}, and this has {len(cells)}"
                raise fault(name, number, cause)
            line = delimiter.join(cells[:width] + [b""] * (width - len(cells))) + b"\n"
        output.write(line)
    if len(data) == header.end:
        output.write(b"\n")  # Arrow refuses no lines at all
    return output.getvalue()
