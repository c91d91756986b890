"""A column of moments, as Unix time or as dates."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, time
from functools import lru_cache, partial

import numpy as np
from dateutil.parser import parse

from recommender.readers.tables.cells import MAX_ID, count, digits, is_missing
from recommender.readers.tables.table import BadCell, Column, Table

# As seconds this is the year 5138 and as milliseconds 1973, so the unit is never in doubt.
_MAX_SECONDS = 10**11
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[-/. ]+([0-9]{1,2})[-/. ]+(?:[0-9]{4}|[0-9]{2})\b")
# dateutil takes 50 µs a call, so it is given the day and the hour apart, each of which recurs.
# The zone's name is kept from it, as it reads UTC+2 as two hours behind. A year may follow the clock.
_CLOCK = re.compile(
    r"(?:T|,? +)(\d\d?):([0-5]\d)(?::([0-5]\d|60)(?:[.,]\d+)?)?\s*([AP]M)?"
    r"\s*(?:Z|UTC|GMT)?([-+]\d\d:?(?:\d\d)?)?( \d{4})?$",
    re.IGNORECASE,
)
DATE_PARTS = {  # each with its lowest and highest value
    "year": (1, 2999),
    "month": (1, 12),
    "day": (1, 31),
    "hour": (0, 23),
    "minute": (0, 59),
    "second": (0, 60),
}
_NOT_A_TIME = "is neither Unix seconds nor a date such as 2024-01-31 18:30"


def row_times(table: Table) -> np.ndarray:
    return unix_times(table["timestamp"]) if "timestamp" in table else np.zeros(len(table), np.int64)


def times_from_parts(table: Table) -> np.ndarray:
    """HetRec's moments: milliseconds, or a column for each part of a date. Before 1970 is unknown."""
    if "timestamp" in table:
        milliseconds = table["timestamp"].integers()
        return row_times(table) if milliseconds is None else (milliseconds // 1000).clip(0, _MAX_SECONDS - 1)
    parts = []
    for part, (lowest, highest) in DATE_PARTS.items():
        name = part if part in table else f"date_{part}"
        values = table[name].parse(count).array(np.int64) if name in table else np.full(len(table), lowest)
        if (wrong := values > highest).any():
            raise table[name].fault(int(wrong.argmax()), f"is above {highest}")
        parts.append(values.clip(lowest))
    year, month, day, hour, minute, second = parts
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    seconds = (((day - 1) * 24 + hour) * 60 + minute) * 60 + second
    return (months.astype("datetime64[s]").astype(np.int64) + seconds).clip(0)


def unix_times(column: Column) -> np.ndarray:
    """Unix seconds, 0 for an empty cell. A date with no zone is taken as UTC."""
    times = column.integers()
    if times is None:
        times = column.parse(partial(moment, day_first=day_comes_first(column.text.values))).array(np.int64)
    if len(times) and times.max() >= _MAX_SECONDS:
        times = np.where(times >= _MAX_SECONDS, times // 1000, times)
    if (wrong := (times < 0) | (times >= _MAX_SECONDS)).any():
        raise column.fault(int(wrong.argmax()), "is before 1970 or too far in the future")
    return times


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """What the first date that can be read only one way says of the column, or None."""
    for cell in cells:
        if date := _NUMERIC_DATE.match(cell):
            first, second = int(date[1]), int(date[2])
            if max(first, second) > 12:
                return first > second
    return None


def moment(cell: str, day_first: bool | None) -> int:
    if is_missing(cell):
        return 0
    if len(cell) > MAX_ID:
        raise BadCell(_NOT_A_TIME)
    if number := digits(re.sub(r"^([0-9]{9,})[.,][0-9]+$", r"\1", cell)):
        return min(int(number), np.iinfo(np.int64).max)
    if re.fullmatch(r"[0-9]{5}[.,][0-9]+", cell):
        raise BadCell("looks like a spreadsheet's day number. Format the column as dates and save it again")
    try:
        if not (clock := _CLOCK.search(cell)):
            return _midnight(cell, day_first)
        hour, minute, second, half, zone, year = clock.groups("")
        start = _midnight(cell[: clock.start()] + year, day_first) + _hour(hour, half, zone)
    except BadCell:
        raise
    except (ValueError, ArithmeticError):
        raise BadCell(_NOT_A_TIME) from None
    return start + 60 * int(minute) + int(second or 0)


@lru_cache(maxsize=1 << 10)
def _hour(hour: str, half: str, zone: str) -> int:
    """Seconds from midnight in UTC."""
    return int(parse(f"1970-01-01 {hour}:00 {half} {zone or 'Z'}").timestamp())


@lru_cache(maxsize=1 << 15)
def _midnight(text: str, day_first: bool | None) -> int:
    """dateutil fills in what a date lacks and guesses at its order, so two readings must agree."""
    numeric = _NUMERIC_DATE.match(text)
    if numeric and day_first is None and int(numeric[1]) != int(numeric[2]):
        raise BadCell("could have the day or the month first. Write dates as 2024-01-31")
    orders = [bool(day_first)] * 2 if numeric else [False, not text[:4].isdigit()]
    date = parse(text, default=datetime(2000, 1, 1), dayfirst=orders[0], ignoretz=True)
    other = parse(text, default=datetime(2004, 3, 9), dayfirst=orders[1], ignoretz=True)
    if date != other or date.time() != time.min or ":" in text:
        raise BadCell(_NOT_A_TIME)
    if numeric and date.day != int(numeric[1 if day_first else 2]):
        raise BadCell(f"is not a date with the {'day' if day_first else 'month'} first, as in other rows")
    return int(date.replace(tzinfo=UTC).timestamp())
