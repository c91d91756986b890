"""People to invite, from a pasted list or a CSV file. Each line is used, refused or named as unused.

`email.utils.getaddresses` would not do: it passes over or mends what it cannot read, without saying so.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.readers.tables.delimited import DELIMITERS, OPEN_QUOTE, find_header, read_records
from recommender.readers.tables.text import as_utf8
from recommender.writers.spreadsheet import unescape_formula

MOST_PEOPLE, MOST_MEGABYTES, MOST_LINES, LONGEST_LINE, MOST_FAULTS = 5000, 2, 20_000, 100_000, 20
LONGEST_NAME, LONGEST_ADDRESS = 150, 254

_HEADING = re.compile(
    r"(?i)(?P<given>(first|given|fore|vor)[ _-]?name|first|prénom)"
    r"|(?P<name>((full|display)[ _-]?)?names?|person|participant|member|student|nom(bre|e)?|naam)"
    r"|(?P<family>(last|family|sur|nach)[ _-]?name|last|apellido)"
    r"|(?P<mail>(.*[^a-z])?(e-?mail|mails?\b|courriel|correo|ad+ress).*)"
)
_ADDRESS = re.compile(r"[<(\[]?(?<!{0})({0}*@{0}*)[>)\]]?".format(r'[^\s<>()\[\],;:|"“”]'))
_LOST_ITS_AT = re.compile(r"<|\w\.[a-z]{2,}$|[(\[]at[)\]]")
_NOISE = re.compile(  # bullets, code fences, colours, and characters that do not show
    r"^ *([-*•]|\d+[.)]|(?i:to|cc|bcc):) +|^```\w*|(?i:mailto:)|\x1b\[[0-9;]*m"
    r"|[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff]"
)


class Contact(NamedTuple):
    name: str = ""
    email: str = ""


def read_contacts(source: str | bytes, *, need_addresses: bool = False) -> tuple[list[Contact], list[str]]:
    """Each person once, and a sentence for each line not used. Any fault refuses the whole list."""
    if len(source) > MOST_MEGABYTES * 1_000_000:
        raise InputError(_("A list can be up to %(most)d MB.") % {"most": MOST_MEGABYTES})
    lines = (source if isinstance(source, str) else as_utf8(_("The file"), source).decode()).splitlines()
    if len(lines) > MOST_LINES or any(len(line) > LONGEST_LINE for line in lines):
        raise InputError(_("The list has too many lines, or one that is too long. Put one person on a line."))
    found: dict[str, Contact] = {}
    unused: list[str] = []
    faults = []
    for number, name, text in _rows([_NOISE.sub("", line) for line in lines], unused):
        try:
            for contact in _people(text, name):
                if need_addresses and not contact.email:
                    raise InputError(_("“%s” has no email address.") % contact.name)
                if (key := (contact.email or contact.name).casefold()) in found:
                    unused.append(_at(number, _("“%s” is a repeat.") % (contact.email or contact.name)))
                if key not in found or not found[key].name:
                    found[key] = contact
        except InputError as error:
            faults.append(_at(number, str(error)))
        if max(len(found), len(unused)) > MOST_PEOPLE:
            raise InputError(_("Invite up to %(most)d people at a time.") % {"most": MOST_PEOPLE})
    if faults or not found:
        raise InputError("\n".join((faults or [_("There is nobody on the list."), *unused])[:MOST_FAULTS]))
    return list(found.values()), unused


def _rows(lines: list[str], unused: list[str]) -> Iterator[tuple[int, str, str]]:
    """For each line below the headings: its number, what a name column holds, and its people as text."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if _split(line)]
    above = list(takewhile(lambda row: "@" not in row[1], filled))
    above = above[:1] if above == filled else above
    known = [n for n, line in above if any(_HEADING.fullmatch(cell.strip('"')) for cell in _split(line))]
    # "Lee, Ann" may be a person, and is refused below.
    other = [n for n, line in above if len(_split(line)) > 1 and not re.search(r", |\.", line)]
    start = max(known or other, default=0)
    unused += [_at(n, _("“%s” was read as a heading.") % line[:80]) for n, line in above if n <= start]
    if known and len(_split(lines[start - 1])) > 1:
        yield from _table(lines, start, unused)
    else:
        yield from ((number, "", line) for number, line in filled if number > start)


def _table(lines: list[str], start: int, unused: list[str]) -> Iterator[tuple[int, str, str]]:
    data = "\n".join([*lines[start - 1 :], ""]).encode()
    header = find_header(_("The list"), data, lambda header: (-header.line, len(header.names)))
    headings = [cell.strip(' "') for cell in header.names]
    kinds = [(found := _HEADING.fullmatch(cell)) and found.lastgroup for cell in headings]
    wanted = ("given", "family") if {"given", "family"} <= {*kinds} else ("given", "name", "family")
    names = [kinds.index(kind) for kind in wanted if kind in kinds]
    for number, row, _further, fault in read_records(_("The list"), data, header._replace(line=start)):
        if [cell.strip() for cell in row] == headings:
            continue
        cells = {n: cell.strip() for n, cell in enumerate(row) if cell.strip()}
        with_at = [n for n in cells if "@" in cells[n]]
        mail = [n for n in cells if kinds[n : n + 1] == ["mail"]]
        mistyped = [n for n in mail if _LOST_ITS_AT.search(cells[n])]  # used, so that it is refused
        used = [n for n in mail if n in with_at][:1] or with_at or mistyped[:1]
        worded = [n for n in cells if n not in with_at and (n in names or any(map(str.isalpha, cells[n])))]
        name = " ".join(cells[n] for n in names or worded[:1] if n in worded)
        if used or name:
            yield number, name, ";".join(cells[n] for n in used)
        for n, cell in cells.items():
            if n not in used and (n in with_at or "\n" in cell or not (used or name)):
                unused.append(_at(number, _("“%s” was not taken for a person.") % cell))
        if fault == OPEN_QUOTE and (rest := "\n".join(lines[number:]).strip()):  # perhaps of the same cell
            unused.append(_at(number, _("A double quote is not closed, so “%s” was not read.") % rest))
            return


def _people(text: str, name: str) -> Iterator[Contact]:
    addresses = {address.strip("'").rstrip(".").lower() for address in _ADDRESS.findall(text)}
    if len(addresses) < 2:
        yield _person(text, name, min(addresses, default=""))
        return
    splits = (_split(text, marks) for marks in (";\t|", ",", ">" if ">" in text else r"\s"))
    parts = next((parts for parts in splits if len(parts) > 1), [""])
    if not all("@" in part for part in parts):
        raise InputError(_("It is not clear who has which address. Put one person on a line."))
    yield from (person for part in parts for person in _people(part, name))


def _person(text: str, name: str, address: str) -> Contact:
    words = []
    for cell in _split(text):
        rest = re.sub(r'^["“(](.*)["”)]$', r"\1", _ADDRESS.sub("", cell).strip(" :-–"))
        if _LOST_ITS_AT.search(rest) and ("<" in rest or "<" not in cell):  # ann.lee <ann@…> is a name
            raise InputError(_("“%s” is not an email address.") % cell[:80])
        words += [rest] if not address or any(map(str.isalpha, rest)) else []
    if not (address or name) and len(words) > 1:
        raise InputError(_("Is “%s” one person, several, or a title? Retype or delete it.") % text[:80])
    name = " ".join(unescape_formula(name or " ".join(words)).split())
    if len(name) > LONGEST_NAME:
        raise InputError(_("A name can have up to %(most)d characters.") % {"most": LONGEST_NAME})
    try:
        if address or not name:
            validate_email(address if len(address) <= LONGEST_ADDRESS else "")
    except ValidationError:
        raise InputError(_("“%s” is not an email address.") % (address or text)[:80]) from None
    return Contact(name, address)


def _split(text: str, marks: str = DELIMITERS) -> list[str]:
    """The parts that are not blank. A mark in double quotes does not split."""
    return [part.strip() for part in re.findall(rf'(?:"[^"]*"|[^{marks}])+', text) if part.strip(' "')]


def _at(number: int, words: str) -> str:
    return _("Line %(number)d: %(words)s") % {"number": number, "words": words}
