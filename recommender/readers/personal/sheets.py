"""The CSV exports of other services, and sheets that people keep themselves."""

import re
from collections import defaultdict

from recommender.errors import InputError
from recommender.readers.personal import rating_column
from recommender.readers.personal.layouts import COLUMNS, IMDB, KNOWN_KEYS, NAMING, kind_of, layout_of
from recommender.readers.personal.rating_column import Answers
from recommender.readers.personal.rows import Export, Row, check_rows, fill
from recommender.readers.personal.scales import Scale, read_rating
from recommender.readers.tables.delimited import Header, Record, column_key, find_header, read_records
from recommender.readers.tables.times import day_comes_first
from recommender.writers.spreadsheet import unescape_formula

_IMDB_PAGE = re.compile(r"imdb\.com/(?:\w+/)?title/(tt[0-9]+)")
_NAMING_KEYS = {column_key(column) for field in NAMING for column in COLUMNS[field]}
_NOT_DATES = {"", "yes", "no", "y", "n", "x", "true", "false", "0", "1"}  # under Watched or Seen


class Sheet:
    """`data` is UTF-8, with \\n ending its lines."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.header = name, find_header(name, data, _likeness)
        places = {field: list(self.header.indices(name, names).values()) for field, names in COLUMNS.items()}
        if not any(places[field] for field in NAMING):
            raise InputError(
                f"{name} does not name its films. It needs a header with a column named Title or imdbID."
            )
        if column_key("Watched Date") in self.header.keys:
            places["address"] = []  # in a diary it is the entry's, not the film's
        check_rows(name, data.count(b"\n") // 10)  # before any splitting; a review can take many lines
        self.records: list[Record] = []
        for record in read_records(name, data, self.header, titles=places["title"], lines_kept=5):
            cells = [cell.strip() for cell in record.cells[: len(self.header.names)]]
            if any(cells) or record.fault:
                self.records.append(record._replace(cells=cells))
                check_rows(name, len(self.records))
        places["date"] = [at for at in places["date"] if not {*map(str.lower, self.cells(at))} <= _NOT_DATES]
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
    layout = layout_of(header)
    columns = {" ".join(spelt.split()).strip('"'): sheet.cells(at) for at, spelt in enumerate(header.names)}
    columns.pop("", None)
    column, scale = rating_column.choose(name, columns, layout, answers)
    # Letterboxd's import format lets each row use either column.
    spare = ["Rating10"] if column_key(column) == "rating" else []
    rating, *out_of_ten = header.indices(name, [column, *spare]).values()

    day_first = day_comes_first(text.get(field, "") for field in ("date", "released") for text in texts)
    rows = []
    for record, text in zip(sheet.records, texts, strict=True):
        row, own_scale = Row(name, record.line), scale
        text["rating"] = record.cells[rating]
        if out_of_ten and not text["rating"]:
            text["rating"], own_scale = record.cells[out_of_ten[0]], Scale(10)
        row.is_film, instead = kind_of(text)
        if instead and layout.service != IMDB:  # which numbers all titles together, so its id decides
            row.if_absent = instead
        if not text.get("imdb") and (page := _IMDB_PAGE.search(text.get("url", ""))):
            text["imdb"] = page[1]
        if text.get("part"):
            text["imdb"] = ""  # it may be the whole show's
        fill(row, text, own_scale, day_first)
        row.fault = record.fault or row.fault
        rows.append(row)
    return Export(layout.service, rows, column, scale.top)


def add_own_tags(export: Export, name: str, data: bytes) -> None:
    """From the file of tags in this site's own download, which has a row for each."""
    sheet = Sheet(name, data)
    films = {(row.title, row.year, row.imdb, row.tmdb): row for row in export.rows}
    tags = defaultdict(list)
    for record in sheet.records:
        text = sheet.text(record)
        if text.get("tags") and not record.fault:
            row = fill(Row(name, record.line, only_tags=True), text, Scale(5))
            if films.setdefault(film := (row.title, row.year, row.imdb, row.tmdb), row) is row:
                export.rows.append(row)
            tags[film].append(text["tags"])
    for film, names in tags.items():
        films[film].tags = tuple(names)


def _likeness(header: Header) -> tuple[bool, int]:
    """The header names the most columns that we know, under any title such as "My films"."""
    keys = set(header.keys) - {""}
    return len(keys) > 1 and bool(keys & _NAMING_KEYS), len(keys & KNOWN_KEYS)


def _are_ratings(cells: list[str]) -> bool:
    marks = [mark[0] for mark in map(read_rating, cells) if mark]
    return any(mark % 1 for mark in marks) and max(marks) <= 10
