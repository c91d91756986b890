"""The rows of a sheet as cells. Unlike in a data set, a row that cannot be split costs only itself."""

import csv
from collections.abc import Collection, Iterator
from typing import NamedTuple

from recommender.readers.personal.rows import check_rows
from recommender.readers.tables.delimited import Header, read_row
from recommender.readers.tables.table import fault

MAX_LINE = 1 << 20  # characters
_LINES_KEPT = 5  # of a cell with many, such as a review
_REREADINGS = 10  # of the whole file, in search of closing quotes


class Record(NamedTuple):
    line: int
    cells: list[str]  # as many as the header has
    fault: str


def read_records(name: str, data: bytes, header: Header, titles: Collection[int]) -> Iterator[Record]:
    """Each row that is not empty. `titles` are the places of the cells that name a film."""
    body = data[header.end :].decode()
    check_rows(name, body.count("\n") // 10)  # before any splitting; a review can take many lines
    lines = [f"{line}\n" for line in body.split("\n")[:-1]]
    delimiter, width = header.delimiter, len(header.keys)
    place, count, allowance = 0, 0, _REREADINGS * len(body) + MAX_LINE

    def following() -> Iterator[str]:
        nonlocal allowance
        for further in range(place + 1, len(lines)):
            if (allowance := allowance - len(lines[further])) < 0:
                raise fault(
                    name, header.line + place + 1, "a double quote is not closed, as in many other rows"
                )
            # Only a line with a quote can end the cell, and the csv module limits a cell's length.
            yield lines[further] if '"' in lines[further] or further - place < _LINES_KEPT else ""

    while place < len(lines):
        line, number, flaw = lines[place], header.line + place + 1, ""
        if len(line) > MAX_LINE:
            raise fault(name, number, f"the line is longer than the limit of {MAX_LINE:,} characters")
        try:
            cells, further = read_row(line.rstrip(f"{delimiter}\n") + "\n", following(), delimiter)
            if further and any(
                "\n" in cell and delimiter in cell for at, cell in enumerate(cells) if at in titles
            ):
                raise csv.Error  # a stray quote, closed by another in a later row
        except csv.Error:
            cells, further = line.split(delimiter), 0
            flaw = "a double quote is not closed" if '"' in line else "a cell is too long"
        if any(map(str.strip, cells[width:])) and not flaw:
            flaw = f"there are {len(cells)} cells but the header has {width}"
        if any(map(str.strip, cells)):
            check_rows(name, count := count + 1)
            yield Record(number, [*map(str.strip, cells[:width]), *[""] * (width - len(cells))], flaw)
        place += 1 + further
