"""Cells that a data set can do without: a bad one is left out and counted."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from recommender.readers.tables.table import BadCell, Categorical, Column, Table, TooLong, Value


class Skipped:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()  # by file and column
        self._first: dict[tuple[str, str], str] = {}

    def parse(
        self, column: Column, parser: Callable[[str], Value], strict: bool = True
    ) -> Categorical[Value]:
        """Each cell through `parser`, with a bad one taken as empty.

        If half the rows hold the wrong kind of thing, the column is not what its header says, and
        `strict` refuses it.
        """
        values, faults = [], {}
        for code, cell in enumerate(column.text.values):
            try:
                values.append(parser(cell))
            except BadCell as error:
                values.append(parser(""))
                faults[code] = error.with_traceback(None)
        if faults:
            codes = column.text.codes
            rows = np.flatnonzero(np.isin(codes, list(faults)))
            first = column.fault(int(rows[0]), str(faults[codes[rows[0]]]))
            wrong = [code for code, error in faults.items() if not isinstance(error, TooLong)]
            if strict and 2 * np.isin(codes, wrong).sum() >= len(codes):
                raise first
            self.add(column.file_name, column.name, str(first), len(rows))
        return Categorical(values, column.text.codes)

    def values(
        self, table: Table, name: str, parser: Callable[[str], Value], strict: bool = True
    ) -> list[Value]:
        """Like `Table.values`."""
        return self.parse(table[name], parser, strict).rows() if name in table else table.values(name, parser)

    def add(self, file_name: str, column: str, fault: str, count: int = 1) -> None:
        self._counts[file_name, column] += count
        self._first.setdefault((file_name, column), fault)

    def sentences(self) -> list[str]:
        return [
            f"Skipped {count:,} of the {column} cells in {name}. The first: {self._first[name, column]}"
            for (name, column), count in self._counts.items()
        ]
