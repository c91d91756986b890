"""People to invite, from a pasted list or a CSV file."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.readers.delimited import DELIMITERS, MAX_HEADER_LINE, as_utf8, column_key, read_row
from recommender.spreadsheet import unescape_formula

MOST_PEOPLE, MOST_MEGABYTES, LONGEST_LINE, MOST_FAULTS = 5000, 2, 100_000, 20
LONGEST_NAME, LONGEST_ADDRESS = 150, 254

_WHOLE_NAME = (
    "name fullname displayname person people participant member student invitee nom nombre nome naam"
)
_GIVEN_NAME = "first firstname givenname forename vorname prénom"
_FAMILY_NAME = "last lastname familyname surname nachname apellido"
_MAIL_HEADING = re.compile(r"(?<![a-z])(e-?mail|mails?\b|courriel|correo|ad+ress)", re.IGNORECASE)
_CELL = re.compile(r'(?:"[^"]*"|[^,;|\t])+')
_LOST_ITS_AT = re.compile(r"[<>]|\w\.[a-z]{2,}$|[(\[]at[)\]]")
_LETTER = re.compile(r"[^\W\d_]")
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f]")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)]|(?i:to|cc|bcc):)\s+")

Piece = tuple[str, str]  # a name and an address as typed; either may be empty


@dataclass(frozen=True)
class Contact:
    name: str = ""
    email: str = ""


def read_contacts(source: str | bytes, *, need_addresses: bool = False) -> list[Contact]:
    """Each person once, in order. Any fault refuses the whole list; the error has a line for each."""
    if len(source) > MOST_MEGABYTES * 1_000_000:
        raise InputError(_("A list can be up to %(most)d MB.") % {"most": MOST_MEGABYTES})
    text = source if isinstance(source, str) else as_utf8(_("The file"), source).decode()
    found: dict[str, Contact] = {}
    faults = []
    lines = ["" if line.startswith("```") else line for line in text.removeprefix("\ufeff").splitlines()]
    for number, piece in _pieces(lines):
        try:
            contact = _checked(piece, need_addresses)
        except InputError as error:
            faults.append(_at(number, str(error)))
            if len(faults) == MOST_FAULTS:
                break
            continue
        key = (contact.email or contact.name).casefold()
        if key not in found or not found[key].name:
            found[key] = contact
        if len(found) > MOST_PEOPLE:
            raise InputError(_("Invite up to %(most)d people at a time.") % {"most": MOST_PEOPLE})
    if faults or not found:
        raise InputError("\n".join(faults) or _("There is nobody on the list."))
    return list(found.values())


def _pieces(lines: list[str]) -> Iterator[tuple[int, Piece]]:
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_LINE:
            raise InputError(_at(number, _("It is too long. Put one person on a line.")))
    start = _header_line(lines)
    if start and len(_cells(lines[start - 1])) > 1:
        yield from _table(lines, start)
        return
    rows = [(n, cells) for n, line in enumerate(lines, 1) if n > start and (cells := _cells(line))]
    for number, cells in rows:
        if any(map(_is_meant_as_address, cells)):
            yield from ((number, piece) for piece in _with_addresses(cells))
        elif len(cells) == 1 or len(rows) == 1:
            yield from ((number, (_unquoted(cell), "")) for cell in cells)
        else:
            advice = _("Is this one person or several? Put one name on a line, without commas.")
            raise InputError(_at(number, advice))


def _header_line(lines: list[str]) -> int:
    """The number of the last line above the first address that reads as headings, or 0."""
    known = unknown = 0
    headings = {column_key(word) for word in f"{_WHOLE_NAME} {_GIVEN_NAME} {_FAMILY_NAME}".split()}
    for number, line in enumerate(lines[:MAX_HEADER_LINE], 1):
        cells = _cells(line)
        if any(map(_is_meant_as_address, cells)):
            return known or unknown
        if any(column_key(cell) in headings or _MAIL_HEADING.search(cell) for cell in cells):
            known = number
        elif len(cells) > 1 and number < len(lines) and len(_cells(lines[number])) in (0, len(cells)):
            unknown = number
    return known


def _table(lines: list[str], start: int) -> Iterator[tuple[int, Piece]]:
    delimiter = max(DELIMITERS, key=lines[start - 1].count)
    rest = (line + "\n" for line in lines[start - 1 :])
    rows, number = [], start
    for line in rest:
        try:
            cells, further = read_row(line, rest, delimiter)
        except csv.Error:
            raise InputError(_at(number, _("A double quote is not closed."))) from None
        rows.append((number, {index: cell.strip() for index, cell in enumerate(cells) if cell.strip()}))
        number += 1 + further
    header = rows.pop(0)[1]

    def column(words: str) -> int | None:
        keys = [column_key(word) for word in words.split()]
        return next((index for index, cell in header.items() if column_key(cell) in keys), None)

    given, family, whole = column(_GIVEN_NAME), column(_FAMILY_NAME), column(_WHOLE_NAME)
    names = [whole] if given is None and whole is not None else [given, whole if family is None else family]
    with_at = {index for _number, row in rows for index, cell in row.items() if "@" in cell}
    headed = {index for index, cell in header.items() if _MAIL_HEADING.search(cell)}
    mail = min(with_at & headed or with_at or headed, default=-1)
    if all(index is None for index in names):
        worded = {index for _number, row in rows for index, cell in row.items() if _LETTER.search(cell)}
        names = [min(worded - with_at - {mail}, default=None)]
    for number, row in rows:
        if not row or row == header:
            continue
        name = " ".join(row[index] for index in names if index in row and index != mail)
        if "@" in name or (mail not in row and not name):  # its cells are not where the header says
            yield from ((number, piece) for piece in _with_addresses(list(row.values())))
        elif "@" in row.get(mail, ""):
            inner = _with_addresses(_cells(row[mail]))
            yield from ((number, (name or own, address)) for own, address in inner)
        else:
            yield number, (name, row.get(mail, ""))


def _with_addresses(cells: list[str]) -> list[Piece]:
    """One line's people. Loose text names the address beside it where that is plain."""
    pieces = [piece for cell in cells for piece in _split_cell(cell)]
    addresses = [address for _name, address in pieces if address]
    if len(addresses) == 1:
        return [(" ".join(name for name, _address in pieces if _LETTER.search(name)), addresses[0])]
    for names, mails in ((pieces[::2], pieces[1::2]), (pieces[1::2], pieces[::2])):
        if len(names) == len(addresses) and [address for _name, address in mails] == addresses:
            return [(f"{a[0]} {b[0]}", b[1]) for a, b in zip(names, mails, strict=True)]
    people: list[Piece] = []
    for name, address in pieces:
        if name and address and people and not people[-1][1]:  # Outlook writes Lee, Ann <ann@…>
            name = f"{people.pop()[0]} {name}"
        people.append((name, address))
    return [(name, address or name) for name, address in people]


def _split_cell(cell: str) -> Iterator[Piece]:
    if not _is_meant_as_address(cell := _unquoted(cell)):
        yield cell, ""
    elif named := re.fullmatch(r"([^<>]*)<([^<>]*)>\.?", cell):
        yield "" if "@" in named[1] else _unquoted(named[1]), named[2].strip()
    elif cell.count("@") > 1 and len(words := re.split(r"(?<=>)(?=.)" if ">" in cell else r"\s+", cell)) > 1:
        for word in words:
            yield from _split_cell(word)
    elif named := re.fullmatch(r"([^\s@]+@\S+) \(([^()]*)\)", cell):
        yield named[2], named[1]
    else:
        name, _space, address = " ".join(cell.split()).rpartition(" ")
        is_plain = "@" not in name and not address.startswith("@") and not name.endswith(".")
        yield (name.rstrip(" :-–"), address.strip("()[]")) if is_plain else ("", cell)


def _checked(piece: Piece, need_address: bool) -> Contact:
    name = " ".join(_CONTROL.sub("", unescape_formula(piece[0])).split())
    address = re.sub(r"(?i)^mailto:|[\u200b-\u200f\u202a-\u202e\ufeff]|\.$", "", unescape_formula(piece[1]))
    if len(name) > LONGEST_NAME:
        raise InputError(_("A name can have up to %(most)d characters.") % {"most": LONGEST_NAME})
    if not address:
        if need_address:
            raise InputError(_("“%(name)s” has no email address.") % {"name": name})
        return Contact(name)
    try:
        validate_email(address if len(address) <= LONGEST_ADDRESS else "")
    except ValidationError:
        raise InputError(_("“%(text)s” is not an email address.") % {"text": address[:80]}) from None
    return Contact(name, address.lower())


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _CELL.findall(_BULLET.sub("", line)) if _unquoted(cell)]


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] + cell[-1] in ('""', "''", "“”"):
        return cell[1:-1].replace('""', '"').strip()
    return cell


def _is_meant_as_address(cell: str) -> bool:
    return "@" in cell or bool(_LOST_ITS_AT.search(_unquoted(cell)))


def _at(number: int, fault: str) -> str:
    return _("Line %(number)d: %(fault)s") % {"number": number, "fault": fault}
