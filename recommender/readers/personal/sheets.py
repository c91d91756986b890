"""The CSV exports of other services, and sheets that people keep themselves."""

import re

from recommender.errors import InputError
from recommender.readers.personal import layouts, rating_column
from recommender.readers.personal.layouts import COLUMNS, IMDB, KNOWN_KEYS, LETTERBOXD, NAMING, Layout
from recommender.readers.personal.rating_column import Answers, NoRatings, Question
from recommender.readers.personal.rows import NO_RATING, About, Export, Row, check_rows, fill
from recommender.readers.personal.scales import Scale, read_rating
from recommender.readers.tables.cells import is_missing
from recommender.readers.tables.delimited import Header, Record, column_key, find_header, read_records
from recommender.readers.tables.times import day_comes_first
from recommender.writers.spreadsheet import unescape_formula

_IMDB_PAGE = re.compile(r"imdb\.com/(?:\w+/)?title/(tt[0-9]+)")
_NAMING_KEYS = {column_key(column) for field in NAMING for column in COLUMNS[field]}
_NOT_DATES = {"", "yes", "no", "y", "n", "x", "true", "false", "0", "1"}  # under Watched or Seen


class Sheet:
    """`data` is UTF-8, with \\n ending its lines."""

    def __init__(self, name: str, data: bytes, lines_kept: int = 5) -> None:
        self.name, self.header = name, find_header(name, data, _likeness)
        places = {field: list(self.header.indices(name, names).values()) for field, names in COLUMNS.items()}
        if not any(places[field] for field in NAMING):
            raise InputError(
                f"{name} does not name its films. It needs a header with a column named Title or imdbID."
            )
        self.is_diary = column_key("Watched Date") in self.header.keys
        if self.is_diary:
            places["address"] = []  # in a diary it is the entry's, not the film's
        check_rows(name, data.count(b"\n") // 10)  # before any splitting; a review can take many lines
        self.records: list[Record] = []
        for record in read_records(name, data, self.header, titles=places["title"], lines_kept=lines_kept):
            cells = [cell.strip() for cell in record.cells[: len(self.header.names)]]
            if any(cells) or record.fault:
                self.records.append(record._replace(cells=cells))
                check_rows(name, len(self.records))
        for field in ("date", "watched"):
            places[field] = [
                at for at in places[field] if not {*map(str.lower, self.cells(at))} <= _NOT_DATES
            ]
        for field in ("imdb", "tmdb"):  # a column named only IMDb may hold that site's average
            places[field] = [at for at in places[field] if not _are_ratings(self.cells(at))]
        self.places = {field: at for field, at in places.items() if at}

    def cells(self, place: int) -> list[str]:
        return [record.cells[place] for record in self.records if record.cells[place] and not record.fault]

    def text(self, record: Record) -> dict[str, str]:
        """A row's cells, by field."""
        return {
            field: unescape_formula(next(filter(None, (record.cells[at] for at in places)), ""))
            for field, places in self.places.items()
        }


def read_sheet(name: str, data: bytes, answers: Answers) -> Export:
    sheet = Sheet(name, data)
    header, texts = sheet.header, [sheet.text(record) for record in sheet.records]
    if len({text.get("person") for text in texts} - {""}) > 1:
        raise InputError(f"{name} holds the ratings of several people. Keep only your own rows.")
    layout = layouts.layout_of(header)
    listed = About(answers.unrated) if answers.unrated else layouts.list_named(name)
    if layout.service == LETTERBOXD and sheet.is_diary:
        listed = listed or About.SEEN
    column, scale = _ratings(sheet, layout, answers, listed)
    # Letterboxd's import format lets each row use either column.
    spare = ["Rating10"] if column_key(column) == "rating" else []
    places = list(header.indices(name, [column, *spare]).values()) if column else []

    day_first = day_comes_first(text.get(field, "") for field in ("date", "released") for text in texts)
    rows = []
    for record, text in zip(sheet.records, texts, strict=True):
        row, own_scale = _row(name, record, text, listed), scale
        text["rating"], *out_of_ten = [record.cells[at] for at in places] or [""]
        if out_of_ten and not text["rating"]:
            text["rating"], own_scale = out_of_ten[0], Scale(10)
        if row.is_film is False and layout.service == IMDB:  # which numbers all titles together
            row.if_absent += ", and not in the catalogue"
        fill(row, text, own_scale, day_first)
        row.fault = record.fault or row.fault
        rows.append(row)
        if row.stars and listed == About.WATCHLIST and text.get("listed"):
            again = text | {"rating": "", "date": text["listed"]}
            entry = fill(_row(name, record, again, listed), again, scale, day_first)
            rows += [entry] if entry.time > row.time else []  # listed since, to be seen again
    is_imdb_list = layout.service == IMDB and column_key("Position") in header.keys
    if is_imdb_list and any(row.fault == NO_RATING for row in rows):
        raise rating_column.which_list(name)
    return Export(layout.service, rows, column, scale.top if column else None)


def _ratings(sheet: Sheet, layout: Layout, answers: Answers, listed: About | None) -> tuple[str, Scale]:
    """The column and its scale. A list of films needs none."""
    names = sheet.header.names
    columns = {" ".join(spelt.split()).strip('"'): sheet.cells(at) for at, spelt in enumerate(names)}
    columns.pop("", None)
    try:
        return rating_column.choose(sheet.name, columns, layout, answers)
    except NoRatings:
        if not listed and layout.service in (IMDB, LETTERBOXD):
            raise rating_column.which_list(sheet.name) from None
        if not listed:
            raise
    except Question as question:
        # The numbers in a watchlist are seldom ratings.
        if answers.column or question.about != "column" or not (answers.unrated or listed == About.WATCHLIST):
            raise
    return "", Scale(5)


def _row(name: str, record: Record, text: dict[str, str], listed: About | None) -> Row:
    """What it is, and what it is about unless it has a rating. Puts the IMDb id right in `text`."""
    status = layouts.STATUSES.get(text.get("status", "").lower())
    watched = None if is_missing(text.get("watched", "")) else About.SEEN
    row = Row(name, record.line, about=status or listed or watched or About.RATING)
    row.is_film, row.if_absent = layouts.kind_of(text)
    if not text.get("imdb") and (page := _IMDB_PAGE.search(text.get("url", ""))):
        text["imdb"] = page[1]
    if text.get("part"):
        text["imdb"] = ""  # it may be the whole show's
    return row


def _likeness(header: Header) -> tuple[bool, int]:
    """The header names the most columns that we know, under any title such as "My films"."""
    keys = set(header.keys) - {""}
    return len(keys) > 1 and bool(keys & _NAMING_KEYS), len(keys & KNOWN_KEYS)


def _are_ratings(cells: list[str]) -> bool:
    marks = [mark[0] for mark in map(read_rating, cells) if mark]
    return any(mark % 1 for mark in marks) and max(marks) <= 10
