"""The table reader, for delimited text as people really save it.

`find_header` settles the delimiter and `read_records` splits and repairs rows. The readers of whole columns
leave the splitting to Arrow, and call `read_records` only for a file that Arrow cannot take.
"""

import codecs
import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.csv

from recommender.errors import InputError
from recommender.readers.tables.table import Table, fault
from recommender.readers.tables.text import as_utf8

DELIMITERS = ",;\t|"
MAX_HEADER_LINE = 50
MAX_COLUMNS = 200
MAX_LINE_BYTES = 1 << 20
OPEN_QUOTE = "a double quote is not closed"
_HEAD_BYTES = 1 << 16
_REREADINGS = 10  # of the whole file, in search of closing quotes
_COLONS = "\x1f"  # stands for "::", because Arrow splits on one character


class Header(NamedTuple):
    line: int
    end: int  # the offset of the first row
    delimiter: str
    names: Sequence[str]  # as the file spells them
    keys: Sequence[str] = ()
    quoting: bool = True  # in published tables, a quote is a character like any other

    def indices(self, file_name: str, columns: Sequence[str]) -> dict[str, int]:
        """Where each of these columns stands, if the file has it."""
        found = {column: key for column in columns if (key := column_key(column)) in self.keys}
        for column, key in found.items():
            if self.keys.count(key) > 1:
                raise fault(file_name, self.line, f"there are two columns named {column}")
        return {column: self.keys.index(key) for column, key in found.items()}


class Record(NamedTuple):
    line: int
    cells: list[str]  # at least as many as the header has
    further_lines: int
    fault: str


def column_key(column: str) -> str:
    """A column's name without case, spacing or plural: "Movie ID" is movieId, and "Genre" is genres."""
    return re.sub(r"[\W_]", "", column.casefold()).removesuffix("s")


def find_header(name: str, data: bytes, score: Callable[[Header], Any]) -> Header:
    """Of the first lines, as each delimiter would split them, the first with the highest score."""
    headers, end = [], 0
    for line, raw in enumerate(islice(io.BytesIO(data), MAX_HEADER_LINE), 1):
        text, end = raw[:_HEAD_BYTES].decode(errors="ignore"), end + len(raw)
        for delimiter in [mark for mark in DELIMITERS if mark in text] or [","]:
            names = next(csv.reader([text], delimiter=delimiter), [])
            headers.append(Header(line, end, delimiter, names, [*map(column_key, names)]))
        if end >= _HEAD_BYTES:
            break
    header = max(headers, key=score)
    if len(header.names) > MAX_COLUMNS:
        raise fault(name, header.line, f"there are more than {MAX_COLUMNS} columns, which is the limit")
    return header


def read_records(
    name: str,
    data: bytes,
    header: Header,
    *,
    titles: Collection[int] = (),
    lines_kept: int = 0,
    copy: Callable[[bytes], object] | None = None,
) -> Iterator[Record]:
    """The rows of UTF-8 text. One that cannot be split costs only itself, and has a `fault`.

    In the columns at `titles`, a cell that spans lines and delimiters shows a stray quote. `lines_kept`
    shortens cells such as reviews. `copy` takes the lines that need no repair, which then give no record.
    """
    source, number, allowance = io.BytesIO(data), header.line, _REREADINGS * len(data) + MAX_LINE_BYTES
    delimiter, width, separator = header.delimiter, len(header.names), header.delimiter.encode()

    def following() -> Iterator[str]:
        nonlocal allowance
        for count, raw in enumerate(source, 1):
            if (allowance := allowance - len(raw)) < 0:
                raise fault(name, number, f"{OPEN_QUOTE}, as in many other rows")
            # Only a line with a quote can end the cell, and the csv module limits a cell's length.
            yield "" if 0 < lines_kept <= count and b'"' not in raw else raw.decode()

    source.seek(header.end)
    for raw in source:
        number += 1
        if copy and b'"' not in raw and raw.count(separator) == width - 1:
            copy(raw)
            continue
        if len(raw) > MAX_LINE_BYTES:
            raise fault(name, number, f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes")
        line, next_line = raw.decode(), source.tell()
        cells, further, cause = line.removesuffix("\n").split(delimiter), 0, ""
        if header.quoting and '"' in line:
            try:
                cells, further = _quoted_row(line, following(), delimiter, titles)
            except csv.Error:
                source.seek(next_line)
                cause = OPEN_QUOTE
        cause = cause or _wrong_width(cells, header)
        yield Record(number, cells + [""] * (width - len(cells)), further, cause)
        number += further


def _quoted_row(
    first: str, following: Iterator[str], delimiter: str, titles: Collection[int]
) -> tuple[list[str], int]:
    """The cells of the row that starts with `first`, and how many of the following lines it took."""
    cells = next(csv.reader([first], delimiter=delimiter, skipinitialspace=True))
    if not cells[-1].endswith("\n"):
        return cells, 0
    # A line break in a cell. Strict, so that a stray quote cannot swallow the rows below it.
    reader = csv.reader(chain([first], following), delimiter=delimiter, skipinitialspace=True, strict=True)
    cells = next(reader)
    if any("\n" in cell and delimiter in cell for at, cell in enumerate(cells) if at in titles):
        raise csv.Error
    return cells, reader.line_num - 1


def _wrong_width(cells: list[str], header: Header) -> str:
    """Empty cells may follow the last column. A published table may lack only one that an editor trimmed."""
    width, too_many = len(header.names), "".join(cells[len(header.names) :]).strip()
    if header.quoting:
        return f"there are {len(cells)} cells but the header has {width}" if too_many else ""
    if too_many or (len(cells) < max(width - 1, 2) and "".join(cells).strip()):
        separator = header.delimiter.replace(_COLONS, "::")
        return f"a row needs {width} cells separated by {separator!r}, and this has {len(cells)}"
    return ""


def read_table(name: str, data: bytes, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """The named columns of a file with a header. Their order, letter case and spacing do not matter."""
    return next(stream_table(name, [data], required, optional))


def stream_table(
    name: str,
    blocks: Iterable[bytes],
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    published_with_tabs: bool = False,
    some_garbled: bool = False,
) -> Iterator[Table]:
    """Like `read_table`, with a table for each block of whole lines."""
    header: Header | None = None
    for block in blocks:
        data = as_utf8(name, block, first_line=header.line + 1 if header else 1, some_garbled=some_garbled)
        if header is None:
            header = _header_with(name, data, required)
            # With another separator or a quoted header, a spreadsheet or R has saved it again as CSV.
            if published_with_tabs and header.delimiter == "\t":
                header = header._replace(quoting=b'"' in data[: header.end].splitlines()[-1])
        wanted, cells = header.indices(name, (*required, *optional)), _columns(name, data, header)
        yield Table(name, {column: cells[index] for column, index in wanted.items()}, header.line + 1)
        header = header._replace(line=header.line + len(cells[0]), end=0)


def read_headerless(name: str, data: bytes, separator: str, columns: Sequence[str], text: str = "") -> Table:
    """A published table. Its `text` column, the last but one, may hold the separator "::"."""
    data, colons = as_utf8(name, data), _COLONS.encode()
    if text:
        rows = (line.split(b"::", columns.index(text)) for line in io.BytesIO(data))
        data = b"".join(colons.join([*cells, *rest.rsplit(b"::", 1)]) for *cells, rest in rows)
    elif separator == "::":
        data = data.replace(b"::", colons)
    header = Header(0, 0, separator.replace("::", _COLONS), columns, quoting=False)
    return Table(name, dict(zip(columns, _columns(name, data, header), strict=True)), 1)


def _header_with(name: str, data: bytes, required: Sequence[str]) -> Header:
    keys = {column_key(column): column for column in required}
    header = find_header(name, data, lambda header: len(keys.keys() & header.keys))
    if missing := [column for key, column in keys.items() if key not in header.keys]:
        needed = f"It needs a header with the columns {', '.join(required)}"
        if not data.strip():
            raise InputError(f"{name} is empty. {needed}.")
        raise fault(name, header.line, f"there is no column named {' or '.join(missing)}. {needed}")
    return header


def _columns(name: str, data: bytes, header: Header) -> list[pa.ChunkedArray]:
    # Arrow keeps the quotes of a cell that has spaces before them.
    padded = header.quoting and b'"' in data and re.search(f'[\\n{header.delimiter}] +"'.encode(), data)
    cells = None if padded else _split(data, header)
    if not (cells := cells or _split(_repaired(name, data, header), header._replace(end=0, quoting=True))):
        raise InputError(f"{name} has a row that is too long to read.")
    return cells


def _split(data: bytes, header: Header) -> list[pa.ChunkedArray] | None:
    """The columns, or None unless every line is one row as wide as the header."""
    quoted = header.quoting and b'"' in data
    names = [str(index) for index in range(len(header.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[header.end :]),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=header.delimiter,
                quote_char='"' if quoted else False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return None if quoted and len(table) != data.count(b"\n", header.end) else table.columns


def _repaired(name: str, data: bytes, header: Header) -> bytes:
    """The rows as regular CSV, each on the line where it began."""
    output = io.BytesIO()
    writer = csv.writer(codecs.getwriter("utf-8")(output), delimiter=header.delimiter, lineterminator="\n")
    for record in read_records(name, data, header, copy=output.write):
        if record.fault:
            advice = f". Put double quotes around a cell that holds {header.delimiter!r}"
            quotes_help = header.quoting and record.fault != OPEN_QUOTE
            raise fault(name, record.line, record.fault + (advice if quotes_help else ""))
        writer.writerow(cell.replace("\n", " ") for cell in record.cells[: len(header.names)])
        output.write(b"\n" * record.further_lines)
    return output.getvalue() or b"\n"  # Arrow refuses no lines at all
