"""The files of this site's own download that are neither ratings nor plain lists."""

import re
from collections.abc import Iterator
from typing import Any

from recommender.readers.personal.rows import About, Export, Row, check_rows, fill, plain, read_facts
from recommender.readers.personal.scales import Scale
from recommender.readers.personal.sheets import Sheet
from recommender.readers.tables.delimited import Header, Record, find_header, read_records
from recommender.readers.tables.table import fault
from recommender.steering import ADVENTURE_SPREADS, Lean
from recommender.writers.spreadsheet import split_cell, unescape_formula

LISTED_FACTS = ("other_titles", "genres", "keywords", "directors", "cast", "countries")
FACT_COLUMNS = (*LISTED_FACTS, "wikidata_id", "synopsis", "synopsis_url", "runtime")
_ARTICLE = re.compile(r"https://[a-z-]+\.wikipedia\.org/\S+")


def _dismissals(export: Export, name: str, data: bytes) -> None:
    export.rows.extend(row for row, _ in _rows(Sheet(name, data), About.DISMISSAL))


def _tags(export: Export, name: str, data: bytes) -> None:
    """The file has a row for each tag."""
    sheet = Sheet(name, data)
    for row, record in _joined(export, sheet):
        if tag := sheet.text(record).get("tags"):
            row.tags += (tag,)


def _added_films(export: Export, name: str, data: bytes) -> None:
    sheet = Sheet(name, data, lines_kept=0)  # a synopsis is wanted whole
    places = sheet.header.indices(name, FACT_COLUMNS)
    for row, record in _joined(export, sheet):
        text = {column: record.cells[at] for column, at in places.items()}
        facts: dict[str, Any] = {
            column: split_cell(plain(text.get(column, ""))[:50_000]) for column in LISTED_FACTS
        }
        facts["tags"] = facts.pop("keywords")
        facts["synopsis"] = unescape_formula(text.get("synopsis", ""))
        if _ARTICLE.fullmatch(text.get("synopsis_url", "")):
            facts["synopsis_url"] = text["synopsis_url"]
        if number := re.fullmatch(r"Q([0-9]{1,12})", text.get("wikidata_id", "")):
            facts["wikidata_number"] = int(number[1])
        facts |= read_facts({"runtime": text.get("runtime", "")})
        row.facts = {fact: value for fact, value in facts.items() if value}


def _adventure(export: Export, name: str, data: bytes) -> None:
    for line, (cell,) in _table(name, data, "adventure"):
        stop = re.sub(r"[.,]0+$", "", cell.replace("−", "-"))
        if stop not in map(str, ADVENTURE_SPREADS):
            raise fault(name, line, "adventure runs from -2 to 2, in whole steps")
        if int(stop):
            export.steering["adventure"] = int(stop)


def _steered_tags(export: Export, name: str, data: bytes) -> None:
    for line, (tag, lean) in _table(name, data, "tag", "lean"):
        if lean.lower() not in list(Lean):
            raise fault(name, line, "the lean is not more, less or never")
        export.steering.setdefault("tags", {})[unescape_formula(tag)] = lean.lower()


FILES = {
    "dismissals.csv": _dismissals,
    "tags.csv": _tags,
    "added-films.csv": _added_films,
    "steering.csv": _adventure,
    "steered-tags.csv": _steered_tags,
}


def _rows(sheet: Sheet, about: About) -> Iterator[tuple[Row, Record]]:
    for record in sheet.records:
        row = fill(Row(sheet.name, record.line, about=about), sheet.text(record) | {"tags": ""}, Scale(5))
        row.fault = record.fault or row.fault
        yield row, record


def _joined(export: Export, sheet: Sheet) -> Iterator[tuple[Row, Record]]:
    """Each record with the export's row for its film, which is added if there is none."""
    films = {(row.title, row.year, row.imdb, row.tmdb): row for row in export.rows[::-1] if not row.fault}
    for row, record in _rows(sheet, About.FILM):
        first = row if row.fault else films.setdefault((row.title, row.year, row.imdb, row.tmdb), row)
        if first is row:
            export.rows.append(row)
        if not row.fault:
            yield first, record


def _table(name: str, data: bytes, *columns: str) -> Iterator[tuple[int, list[str]]]:
    def likeness(header: Header) -> int:
        return len(set(columns) & set(header.keys))

    check_rows(name, data.count(b"\n"))
    header = find_header(name, data, likeness)
    places = header.indices(name, columns)
    if len(places) < len(columns):
        raise fault(name, header.line, f"the header does not name {' and '.join(columns)}")
    for record in read_records(name, data, header):
        if record.fault:
            raise fault(name, record.line, record.fault)
        if any(text := [record.cells[at].strip() for at in places.values()]):
            yield record.line, text
