"""Columns of text that know their file and lines.

A column repeats few values, so each distinct cell is parsed once, in Python, and NumPy does the rest.
Nothing here hands Arrow a Python value or calls its `to_numpy`: both import pandas if it is installed.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from recommender.errors import InputError

Value = TypeVar("Value")
Other = TypeVar("Other")
_SHOWN_CHARACTERS = 40


class BadCell(ValueError):
    """Raised by a cell's parser with the rest of a sentence: "is not a number"."""


class TooLong(BadCell):
    """The right kind of value, but past its limit."""


def fault(name: str, line: int, cause: str) -> InputError:
    return InputError(f"{name}, line {line}: {cause}.")


@dataclass(frozen=True)
class Categorical(Generic[Value]):
    """A parsed column: row r holds `values[codes[r]]`."""

    values: list[Value]
    codes: np.ndarray

    def map(self, function: Callable[[Value], Other]) -> "Categorical[Other]":
        return Categorical([*map(function, self.values)], self.codes)

    def array(self, dtype: DTypeLike) -> np.ndarray:
        return np.array(self.values, dtype)[self.codes]

    def rows(self) -> list[Value]:
        return [self.values[code] for code in self.codes.tolist()]


class Column:
    def __init__(self, file_name: str, name: str, cells: pa.ChunkedArray, lines: np.ndarray) -> None:
        self.file_name, self.name, self.cells, self.lines = file_name, name, cells, lines

    @cached_property
    def text(self) -> Categorical[str]:
        """The cells, without padding."""
        if not len(self.cells):
            return Categorical([], np.zeros(0, np.int32))
        chunks = self.cells.dictionary_encode().chunks  # they share one dictionary
        distinct = [cell.strip() for cell in chunks[-1].dictionary.to_pylist()]
        return Categorical(distinct, np.concatenate([np.from_dlpack(chunk.indices) for chunk in chunks]))

    def parse(self, parser: Callable[[str], Value]) -> Categorical[Value]:
        """Each cell through `parser`. The first BadCell becomes an InputError."""
        values: list[Value] = []
        for code, cell in enumerate(self.text.values):
            try:
                values.append(parser(cell))
            except BadCell as error:
                raise self.fault(int(np.argmax(self.text.codes == code)), str(error)) from None
        return Categorical(values, self.text.codes)

    def integers(self) -> np.ndarray | None:
        """The cells when all are plain integers, for a column with too many distinct values to `parse`."""
        try:
            chunks = self.cells.cast(pa.int64()).chunks
        except pa.ArrowInvalid:
            return None
        return np.concatenate([np.zeros(0, np.int64), *map(np.from_dlpack, chunks)])

    def fault(self, row: int, cause: str) -> InputError:
        cell = self.cells[row].as_py().strip()
        shown = cell if len(cell) <= _SHOWN_CHARACTERS else f"{cell[:_SHOWN_CHARACTERS]}…"
        return fault(
            self.file_name,
            self.lines[row],
            f"{self.name} {shown!r} {cause}" if cell else f"{self.name} is empty",
        )


class Table:
    """Named columns, without the rows in which all of them are empty."""

    def __init__(self, name: str, cells: Mapping[str, pa.ChunkedArray], first_line: int) -> None:
        self.name = name
        self.lines = np.arange(first_line, first_line + len(next(iter(cells.values()))), dtype=np.int32)
        self.columns = {key: Column(name, key, column, self.lines) for key, column in cells.items()}
        if all("" in column.text.values for column in self.columns.values()):
            filled = [column.parse(bool).array(bool) for column in self.columns.values()]
            self.keep(np.logical_or.reduce(filled))

    def keep(self, mask: np.ndarray) -> None:
        """Drop every row that is not marked."""
        bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
        marked = pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits])
        self.lines = self.lines[mask]
        for key, column in self.columns.items():
            self.columns[key] = Column(self.name, key, column.cells.filter(marked), self.lines)

    def values(self, name: str, parser: Callable[[str], Value]) -> list[Value]:
        """A column's parsed cells, row by row. A column that the file lacks has empty cells."""
        return self[name].parse(parser).rows() if name in self else [parser("")] * len(self)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __len__(self) -> int:
        return len(self.lines)
