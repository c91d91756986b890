"""A column of moments, as Unix time or as dates."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial

import numpy as np

from recommender.readers.tables.cells import MAX_ID, count, digits, is_missing
from recommender.readers.tables.table import BadCell, Column, Table

# As seconds this is the year 5138 and as milliseconds 1973, so the unit is never in doubt.
_MAX_SECONDS = 10**11
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[-/. ]+([0-9]{1,2})[-/. ]+(?:[0-9]{4}|[0-9]{2})\b")
_CLOCK = re.compile(
    r"(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([AP])M)?"
    r"\s*(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_PLAIN_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%a %d %b %Y")
_FORMATS = {True: ("%d %m %Y", "%d %m %y"), False: ("%m %d %Y", "%m %d %y")}  # by whether the day is first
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
    clock = _CLOCK.search(cell)
    if not clock:
        return _midnight(cell, day_first)
    hour, minute, second, zone_hours, zone_minutes = (int(clock[group] or 0) for group in (1, 2, 3, 6, 7))
    if hour > (12 if clock[4] else 23) or minute > 59 or second > 60:
        raise BadCell(_NOT_A_TIME)
    if clock[4]:
        hour = hour % 12 + (12 if clock[4] in "Pp" else 0)
    zone = (zone_hours * 60 + zone_minutes) * (-1 if clock[5] == "-" else 1)
    return _midnight(cell[: clock.start()], day_first) + (hour * 60 + minute - zone) * 60 + second


@lru_cache(maxsize=1 << 15)
def _midnight(date: str, day_first: bool | None) -> int:
    numeric = _NUMERIC_DATE.match(date)
    if numeric and day_first is None and int(numeric[1]) != int(numeric[2]):
        raise BadCell("could have the day or the month first. Write dates as 2024-01-31")
    words = " ".join(re.findall(r"\w+", date))
    for spelling in _FORMATS[bool(day_first)] if numeric else _PLAIN_FORMATS:
        with suppress(ValueError):
            return int(datetime.strptime(words, spelling).replace(tzinfo=UTC).timestamp())
    if numeric:
        raise BadCell(f"is not a date with the {'day' if day_first else 'month'} first, as in other rows")
    raise BadCell(_NOT_A_TIME)
