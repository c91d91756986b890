"""IMDb's plain-text lists, published until 2017, streamed."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.readers.datasets.assemble import Item, KeywordRows, assemble
from recommender.readers.datasets.folder import Folder
from recommender.readers.datasets.ids import Ids
from recommender.readers.datasets.imdb import too_many
from recommender.readers.tables import cells
from recommender.readers.tables.table import BadCell, Categorical, Value
from recommender.readers.tables.text import as_utf8

MOVIES, GENRES, KEYWORDS = "movies.list", "genres.list", "keywords.list"
FILES = tuple(name + end for name in (MOVIES, GENRES, KEYWORDS) for end in ("", ".gz"))

_HEADING = re.compile(rb"^(?:\d+: THE )?[A-Z]+ LIST[ \t]*\n=+", re.MULTILINE)
# A series or episode starts with a quote. (VG) marks a game, and {{SUSPENDED}} a film that was never made.
_ENTRY = re.compile(
    rb'\n *+([^"\t\n][^\t\n]* \((?:\d{4}|\?{4})(?:/[IVXL]+)?\)(?: \(T?V\))?) *\t[\t ]*+([^\t\n]+)'
)


def read_imdb_lists(folder: Folder, films: int) -> Dataset:
    """The films with the most keywords; in a tie, the first. A film's id is its rank in movies.list."""
    chosen = _choose(folder, films)
    genres: dict[int, list[str]] = defaultdict(list)
    for film, names in _values(folder, GENRES, chosen, cells.genres):
        genres[film] += names
    tags: dict[str, int] = {}
    pairs = np.fromiter(
        (
            (film, tags.setdefault(tag, len(tags)))
            for film, tag in _values(folder, KEYWORDS, chosen, cells.tag)
            if tag
        ),
        np.dtype((np.int32, 2)),
    )
    items = {}
    for film, entry in enumerate(chosen):
        title, year = re.sub(rb" \(T?V\)$", b"", entry).rsplit(b" (", 1)
        known = int(year[:4]) if year[:4].isdigit() else 0
        items[film] = Item(_parse(cells.title, title, MOVIES, entry), known, genres[film])
    ids = Ids(map(str, chosen.values()))
    return assemble(ids, items, keywords=KeywordRows(pairs[:, 0], Categorical(list(tags), pairs[:, 1])))


def _choose(folder: Folder, films: int) -> dict[bytes, int]:
    """The chosen films as the lists write them, with their ids, ascending."""
    counts = dict.fromkeys((film for film, _ in _entries(folder, MOVIES, "Reading")), 0)
    if not counts:
        raise InputError(
            f"{folder.name(MOVIES)} lists no films. A line needs Title (Year), a tab and the year."
        )
    if len(counts) > films:
        if KEYWORDS not in folder:
            raise too_many(folder.name(MOVIES), films, KEYWORDS)
        for film, count in Counter(film for film, _ in _entries(folder, KEYWORDS, "Counting")).items():
            if film in counts:
                counts[film] = count
    best = set(heapq.nlargest(films, counts, key=counts.__getitem__))
    return {film: number for number, film in enumerate(counts, 1) if film in best}


def _entries(folder: Folder, name: str, verb: str) -> Iterator[tuple[bytes, bytes]]:
    lines = 0
    for block in folder.blocks(name, f"{verb} {name}"):
        text = b"\n" + as_utf8(folder.name(name), block, first_line=lines + 1, some_garbled=True)
        heading = None if lines else _HEADING.search(text)  # the notes above it hold examples
        yield from _ENTRY.findall(text, heading.end() if heading else 0)
        lines += text.count(b"\n") - 1


def _values(
    folder: Folder, name: str, chosen: dict[bytes, int], parser: Callable[[str], Value]
) -> Iterator[tuple[int, Value]]:
    if name not in folder:
        return
    places, film = {film: place for place, film in enumerate(chosen)}, None
    for film, value in _entries(folder, name, "Reading"):
        if film in places:
            try:
                yield places[film], _parse(parser, value, name, film)
            except InputError as error:
                folder.skipped.add(name, name.removesuffix("s.list"), str(error))
    if film is None:
        raise InputError(f"{folder.name(name)} lists no films. A line needs Title (Year), a tab and a value.")


def _parse(parser: Callable[[str], Value], cell: bytes, name: str, film: bytes) -> Value:
    try:
        return parser(cell.decode().strip())
    except BadCell as error:
        raise InputError(f"{name}: the entry for {film.decode()[:80]!r} {error}.") from None
