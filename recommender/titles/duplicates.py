"""Films that may be one film, and tags that may be one tag. These are suggestions for a person to confirm."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import combinations
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from recommender.titles.normalising import sort_key, without_accents
from recommender.titles.spelling import significant_words

SHORTEST_MISSPELT = 8  # in shorter words, one letter makes another word
MOST_COMPARED = 12  # films of one name and year, so that a thousand "Untitled"s stay cheap
ROWS_AT_ONCE = 1000

_NOT_PLURAL = re.compile(r".{,3}|.*(?:ss|us|is)|news|blues|aids|arms|goods|mars|glasses|woods|customs")
_SEPARATOR = re.compile(r"(?<!\d)[-–_./ ]|[-–_./ ](?!\d)")  # not that of 1.5 or 9/11


class Film(NamedTuple):
    titles: Sequence[str]
    year: int | None = None
    imdb: int | None = None
    tmdb: int | None = None


class Likeness(IntEnum):
    """The surest first."""

    SAME_ID = 0
    SAME_TITLE = 1
    OTHER_TITLE = 2
    NEAR_YEAR = 3
    NEAR_TITLE = 4
    IDS_DIFFER = 5


def duplicate_films(films: Sequence[Film]) -> list[tuple[Likeness, int, int]]:
    """Pairs of positions, the surest first. Years keep remakes apart, and numbers sequels."""
    names = [["".join(significant_words(title)) or title for title in film.titles] for film in films]
    found: dict[tuple[int, int], Likeness] = {}
    for likeness, one, other in _candidates(films, names):
        first, second = films[one], films[other]
        if likeness != Likeness.SAME_ID and (
            _clash(first.imdb, second.imdb) or _clash(first.tmdb, second.tmdb)
        ):
            # Data sets do list one film under an old and a new id.
            if likeness != Likeness.SAME_TITLE:
                continue
            likeness = Likeness.IDS_DIFFER
        if one != other:
            pair = min(one, other), max(one, other)
            found[pair] = min(likeness, found.get(pair, likeness))
    return sorted((likeness, *pair) for pair, likeness in found.items())


def _candidates(films: Sequence[Film], names: list[list[str]]) -> Iterator[tuple[Likeness, int, int]]:
    by_id: dict[int, list[int]] = defaultdict(list)
    named: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    alike: dict[object, list[int]] = defaultdict(list)
    for place, film in enumerate(films):
        if film.tmdb:
            by_id[film.tmdb].append(place)
        for name in dict.fromkeys(names[place]):
            named[name][film.year or 0].append(place)
        if film.year and len(names[place][0]) >= SHORTEST_MISSPELT:
            initials = [word for word in sort_key(film.titles[0]).split() if len(word) == 1]
            alike[film.year, *_digits(names[place][0]), *initials].append(place)

    for places in by_id.values():
        yield from ((Likeness.SAME_ID, places[0], other) for other in places[1:])
    for years in named.values():
        for year, places in years.items():
            for one, other in combinations(places[:MOST_COMPARED], 2):
                same = names[one][0] == names[other][0]
                yield Likeness.SAME_TITLE if same else Likeness.OTHER_TITLE, one, other
            # A film with no year could be any of several remakes, so it is paired only when there is one.
            near = [year + 1] if year else [known for known in years if known and len(years) == 2]
            for known in near:
                yield from ((Likeness.NEAR_YEAR, places[0], other) for other in years.get(known, [])[:1])
    for places in alike.values():
        for one, other in _misspelt([names[place][0] for place in places]):
            yield Likeness.NEAR_TITLE, places[one], places[other]


def synonyms(tags: Iterable[str]) -> list[list[str]]:
    """Groups that differ in spacing, accents or plurals; then pairs that are one letter apart."""
    groups: dict[str, list[str]] = defaultdict(list)
    for tag in tags:
        groups[_tag_key(tag)].append(tag)
    alike: dict[object, list[str]] = defaultdict(list)
    for key in groups:
        if len(key) >= SHORTEST_MISSPELT:
            alike[key[0], *_digits(key)].append(key)
    pairs = [
        [groups[keys[one]][0], groups[keys[other]][0]]
        for keys in alike.values()
        for one, other in _misspelt(keys)
    ]
    return [group for group in groups.values() if len(group) > 1] + pairs


def _misspelt(texts: list[str]) -> Iterator[tuple[int, int]]:
    """Pairs one typo apart. A letter added at the end makes another word: Predator, Predators."""
    for start in range(0, len(texts) - 1, ROWS_AT_ONCE):
        rows = texts[start : start + ROWS_AT_ONCE]
        typos = process.cdist(rows, texts[start:], scorer=OSA.distance, score_cutoff=1, dtype="uint8")
        for row, column in zip(*(typos == 1).nonzero(), strict=True):
            one, other = start + int(row), start + int(column)
            if one < other and not max(texts[one], texts[other]).startswith(min(texts[one], texts[other])):
                yield one, other


def _tag_key(tag: str) -> str:
    plain = without_accents(tag).replace("&", " and ").replace("'", "")
    *words, last = [word for word in _SEPARATOR.split(plain) if word] or [tag]
    if not _NOT_PLURAL.fullmatch(last):
        last = re.sub(r"(?:(?<=ss|ch|sh)|(?<=x)|(?<=hero))es$|s$", "", last)
    # "Zombies" and "spies" have both lost their s by now.
    return "".join(words) + re.sub(r"(?<=..)ie$", "y", last)


def _digits(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _clash(one: int | None, other: int | None) -> bool:
    return bool(one and other and one != other)
