"""Keeping a CSV cell as text in a spreadsheet, and reading it back."""

import csv
import io
import re
from collections.abc import Iterable

# Leading apostrophes are looked past, so that an escaped cell differs from one that was typed that way.
_FORMULA = re.compile(r"'*(?![+-][0-9]+(?:\.[0-9]+)?\Z)(?:[\t\r]|\s*[-=+@])")


def escape_formula(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run. Signed numbers are left alone."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(cell: str) -> str:
    """The exact inverse of `escape_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def join_cell(names: Iterable[str]) -> str:
    """Several names as one escaped cell: "Action|Sci-Fi". A name that holds a bar is quoted."""
    cell = io.StringIO()
    csv.writer(cell, delimiter="|", lineterminator="").writerow(names)
    return escape_formula(cell.getvalue())


def split_cell(cell: str) -> list[str]:
    """The inverse of `join_cell`."""
    return next(csv.reader([unescape_formula(cell)], delimiter="|"), [])
