"""Delimited text as people really save it, split into named columns of text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import pyarrow as pa
import pyarrow.csv

from recommender.errors import InputError
from recommender.readers.tables.table import Table, fault
from recommender.readers.tables.text import as_utf8

DELIMITERS = ",;\t|"
MAX_HEADER_LINE = 50
MAX_COLUMNS = 200
_HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class Header:
    line: int
    end: int  # the offset of the first row
    delimiter: str
    keys: list[str]
    names: Sequence[str] = ()  # as the file spells them

    def indices(self, file_name: str, columns: Sequence[str]) -> dict[str, int]:
        """Where each of these columns stands, if the file has it."""
        for column in columns:
            if self.keys.count(column_key(column)) > 1:
                raise fault(file_name, self.line, f"there are two columns named {column}")
        return {
            column: self.keys.index(column_key(column))
            for column in columns
            if column_key(column) in self.keys
        }


def read_table(name: str, data: bytes, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """The named columns of a file with a header. Their order, letter case and spacing do not matter."""
    data = as_utf8(name, data)
    header = find_header(name, data, required)
    wanted = header.indices(name, (*required, *optional))
    cells = quoted_columns(name, data, header)
    return Table(name, {column: cells[index] for column, index in wanted.items()}, header.line + 1)


def quoted_columns(name: str, data: bytes, header: Header) -> list[pa.ChunkedArray]:
    cells = None if _pads_a_quote(data, header) else split(data, header)
    if not (cells := cells or split(_evened(name, data, header), header)):
        raise InputError(f"{name} has a row that is too long to read.")
    return cells


def column_key(column: str) -> str:
    """A column's name without case, spacing or plural: "Movie ID" is movieId, and "Genre" is genres."""
    return re.sub(r"[\W_]", "", column.casefold()).removesuffix("s")


def possible_headers(data: bytes) -> Iterator[Header]:
    """Each of the first lines, as each delimiter would split it."""
    end = 0
    for line, raw in enumerate(islice(io.BytesIO(data[:_HEAD_BYTES]), MAX_HEADER_LINE), 1):
        end += len(raw)
        for delimiter in DELIMITERS:
            cells = next(csv.reader([raw.decode(errors="ignore")], delimiter=delimiter), [])
            yield Header(line, end, delimiter, [column_key(cell) for cell in cells], cells)


def find_header(name: str, data: bytes, required: Sequence[str]) -> Header:
    nearest, missing = 1, list(required)
    for header in possible_headers(data):
        if len(header.keys) > MAX_COLUMNS:
            raise fault(name, header.line, f"there are more than {MAX_COLUMNS} columns, which is the limit")
        lacking = [column for column in required if column_key(column) not in header.keys]
        if not lacking:
            return header
        if len(lacking) < len(missing):
            nearest, missing = header.line, lacking
    needed = f"It needs a header with the columns {', '.join(required)}"
    if not data.strip():
        raise InputError(f"{name} is empty. {needed}.")
    raise fault(name, nearest, f"there is no column named {' or '.join(missing)}. {needed}")


def _pads_a_quote(data: bytes, header: Header) -> bool:
    """Arrow keeps the quotes of a cell that has spaces before them."""
    return b'"' in data and bool(re.search(f'[\\n{header.delimiter}] +"'.encode(), data))


def split(data: bytes, header: Header, quoting: bool = True) -> list[pa.ChunkedArray] | None:
    """The columns, or None unless every line is one row as wide as the header."""
    quoted = quoting and b'"' in data
    names = [str(index) for index in range(len(header.keys))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[header.end :]),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=header.delimiter,
                quote_char='"' if quoting else False,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if quoted and len(table) != data.count(b"\n", header.end):
        return None
    return table.columns


def _evened(name: str, data: bytes, header: Header) -> bytes:
    """The file with the rows that Arrow cannot take (ragged, padded or on several lines) rewritten.

    Each stays on the line where it began.
    """
    width, delimiter = len(header.keys), header.delimiter
    # Over bytes: a StringIO would take four for each character.
    source, evened = io.BytesIO(data), io.BytesIO()
    evened.write(source.read(header.end))
    lines, output = (io.TextIOWrapper(stream, "utf-8", newline="\n") for stream in (source, evened))
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n")
    number, blank = header.line, f"{delimiter} \n"
    for line in lines:
        number += 1
        if '"' not in line and line.count(delimiter) == width - 1:
            output.write(line)
            continue
        if not line.strip(blank):
            output.write("\n")
            continue
        try:
            cells, further_lines = read_row(line, lines, delimiter)
        except csv.Error as error:
            cause = "a double quote is not closed" if '"' in line else "a cell is too long"
            raise fault(name, number, cause) from error
        if "".join(cells[width:]).strip():
            advice = f"Put double quotes around a cell that holds {delimiter!r}"
            raise fault(name, number, f"there are {len(cells)} cells but the header has {width}. {advice}")
        writer.writerow([cell.replace("\n", " ") for cell in cells[:width]] + [""] * (width - len(cells)))
        output.write("\n" * further_lines)
        number += further_lines
    if number == header.line:
        output.write("\n")  # Arrow refuses no lines at all
    output.flush()
    return evened.getvalue()


def read_row(first: str, following: Iterator[str], delimiter: str) -> tuple[list[str], int]:
    """The cells of the row that starts with `first`, and how many of the following lines it took."""
    cells = next(csv.reader([first], delimiter=delimiter, skipinitialspace=True))
    if not cells or not cells[-1].endswith("\n"):
        return cells, 0
    # A line break in a cell. Strict, so that a stray quote cannot swallow the rows below it.
    reader = csv.reader(chain([first], following), delimiter=delimiter, skipinitialspace=True, strict=True)
    return next(reader), reader.line_num - 1
