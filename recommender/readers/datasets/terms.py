"""The terms that a data set comes with, and the file in which an export passes them on."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from recommender.errors import InputError
from recommender.readers.tables.location import File, Location
from recommender.readers.tables.text import as_utf8

FILE = "TERMS.txt"
MAX_NOTICES, MAX_NOTICE_BYTES = 5, 1_000_000

_GROUPLENS = "MovieLens is for research: credit GroupLens, and ask them before any commercial use."
MOVIELENS_100K = f"This is MovieLens 100K, which may not be redistributed without permission. {_GROUPLENS}"
COLONS = (
    "This has the layout of MovieLens 1M and 10M, which may not be redistributed without permission. "
    f"{_GROUPLENS} MovieTweetings, whose film ids are IMDb's, is under the MIT licence instead."
)
HETREC = (
    "This is a HetRec 2011 data set. It is for non-commercial use, with credit to its source and to "
    "Cantador, Brusilovsky and Kuflik (2011)."
)
IMDB = (
    "These are IMDb's files. They are for personal and non-commercial use, and may not be redistributed or "
    "used to build a shared film database. Information courtesy of IMDb (https://www.imdb.com). Used with "
    "permission."
)
UNKNOWN = (
    "Its terms are not known here, so ask its makers before passing it on. MovieLens data is for research "
    "only, and its 100K, 1M, 10M and 25M sets may not be redistributed."
)

_INTRODUCTION = (
    "This export holds data from the data sets below, and their terms apply to it. Some terms forbid passing "
    "the data on, so read them before you share these files.\n"
)
_HEADING = re.compile(r"^==== Data set: (.*) ====$", re.MULTILINE)
_NOTICE = re.compile(r"(?:read_?me|licen[cs]e|copying|terms|notice)(?:\.(?:txt|md|rst))?", re.IGNORECASE)


class Terms(NamedTuple):
    name: str  # empty for the data set that was read, and filled for one that it was made from
    text: str


def read_terms(location: Location, main: File, summary: str) -> list[Terms]:
    """What its layout tells of its terms, and the notices beside its files or in the folders above them."""
    notices = [
        file
        for file in location.files
        if _NOTICE.fullmatch(file.name) and file.path.parent in main.path.parents
    ]
    own, inherited = [summary] if summary else [], []
    for file in sorted(notices, key=lambda file: (-len(file.path.parts), file.path))[:MAX_NOTICES]:
        try:
            text = as_utf8(file.name, file.read(MAX_NOTICE_BYTES), some_garbled=True).decode()
        except InputError as error:
            own.append(f"See its {file.name}, which could not be copied here: {error}")
            continue
        if text.startswith(_INTRODUCTION):
            _, *parts = _HEADING.split(text)
            inherited += [
                Terms(name, body.strip()) for name, body in zip(parts[::2], parts[1::2], strict=True)
            ]
        else:
            own.append(f"Its {file.name} says:\n\n{text.strip()}".strip())
    return inherited + ([Terms("", "\n\n".join(own))] if own else [])


def terms_file(terms: Iterable[Terms]) -> str:
    return _INTRODUCTION + "".join(f"\n==== Data set: {name} ====\n\n{text}\n" for name, text in terms)
