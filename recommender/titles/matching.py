"""Which film of the catalogue a row means. What is not sure is offered for review."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from rapidfuzz import fuzz, process

from recommender.progress import Progress, silent
from recommender.readers.personal.rows import Row
from recommender.titles.normalising import display_titles, split_year
from recommender.titles.spelling import Spelling

MOST_CANDIDATES = 4
SURE_YEARS = 1  # a festival's year against a release's
DOUBTFUL_YEARS = 3  # further apart, the same title is a remake or a namesake
DISTINCTIVE_WORDS = 3
LEAST_LIKENESS = 82  # of 100
SIMILAR, YEAR_DIFFERS = "the title is similar", "the year differs"
_BATCH = 500
Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Film:
    id: int
    titles: Sequence[str]  # the one shown, then the others
    year: int = 0
    imdb: int = 0
    tmdb: int = 0


@dataclass(frozen=True, slots=True)
class Match:
    film: Film | None = None
    candidates: tuple[Film, ...] = ()
    by_id: bool = False
    doubt: str = ""


@dataclass(frozen=True, slots=True)
class _Query:
    row: Row
    year: int
    spellings: list[Spelling]
    asides: list[Spelling]  # from brackets: another title, or only "Director's Cut"

    @classmethod
    def of(cls, row: Row) -> "_Query":
        title, year = split_year(row.title)
        shown, others = display_titles(title)
        names = dict.fromkeys(filter(None, (title, shown, row.original_title)))
        return cls(row, row.year or year, [*map(Spelling.of, names)], [*map(Spelling.of, others)])

    def gap(self, film: Film) -> int:
        return abs(self.year - film.year) if self.year and film.year else 0

    def allows(self, film: Film, years: int) -> bool:
        return self.gap(film) <= years and not _ids_differ(self.row, film)


def _ids_differ(row: Row, film: Film) -> bool:
    """For a row that no id has matched."""
    return bool((row.imdb and film.imdb) or (row.tmdb and film.tmdb and row.tmdb != film.tmdb))


def _index(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    index = defaultdict(list)
    for key, value in pairs:
        index[key].append(value)
    return dict(index)


def _distinct(films: Iterable[Film]) -> list[Film]:
    return list({film.id: film for film in films}.values())


class Matcher:
    """Titles are indexed only when a row needs them."""

    def __init__(self, films: Sequence[Film]) -> None:
        self.films = films
        self._by_imdb = {film.imdb: film for film in films if film.imdb}
        self._by_tmdb = _index((film.tmdb, film) for film in films if film.tmdb)
        self._all_have_imdb = all(film.imdb for film in films)

    @cached_property
    def _names(self) -> list[tuple[Spelling, Film]]:
        return [(Spelling.of(title), film) for film in self.films for title in film.titles]

    @cached_property
    def _exact(self) -> dict[str, list[Film]]:
        return _index((name.exact, film) for name, film in self._names)

    @cached_property
    def _loose(self) -> dict[str, list[Film]]:
        return _index((name.loose, film) for name, film in self._names)

    @cached_property
    def _pieces(self) -> dict[str, list[Film]]:
        return _index((piece, film) for name, film in self._names for piece in name.pieces())

    @cached_property
    def _bare(self) -> dict[str, list[Film]]:
        return _index((name.bare, film) for name, film in self._names)

    @cached_property
    def _by_opening(self) -> dict[tuple[int, str], list[tuple[Spelling, Film]]]:
        """By year and first word."""
        return _index(((film.year, name.words[0]), (name, film)) for name, film in self._names if name.words)

    def match(self, rows: Sequence[Row], progress: Progress = silent) -> list[Match]:
        matches: list[Match] = []
        unsure: dict[int, dict[int, _Query]] = defaultdict(dict)  # by year, then by place
        for place, row in enumerate(rows):
            if place % _BATCH == 0:
                progress("Matching films", place, len(rows))
            match = self._by_id(row)
            if not match and row.is_film is not False and not (row.imdb and self._all_have_imdb):
                query = _Query.of(row)
                if not (match := self._by_title(query)):
                    unsure[query.year][place] = query
            matches.append(match or Match())
        for done, queries in enumerate(unsure.values()):
            progress("Looking for similar titles", done, len(unsure))
            for place, match in zip(queries, self._suggest(list(queries.values())), strict=True):
                matches[place] = match
        return matches

    def _by_id(self, row: Row) -> Match | None:
        if film := self._by_imdb.get(row.imdb):
            return Match(film, by_id=True)
        films = [film for film in self._by_tmdb.get(row.tmdb, ()) if not _ids_differ(row, film)]
        if len(films) > 1:
            return Match(candidates=tuple(films[:MOST_CANDIDATES]), doubt="several films have this TMDB id")
        if films and _is_another(_Query.of(row), films[0]):
            # Perhaps the id of a series, in a file that does not say which rows are series.
            return Match(candidates=(films[0],), doubt="only the TMDB id agrees")
        return Match(films[0], by_id=True) if films else None

    def _by_title(self, query: _Query) -> Match | None:
        exact = [film for name in query.spellings for film in self._exact.get(name.exact, ())]
        loose = [film for name in query.spellings for film in self._loose.get(name.loose, ())]
        aside = [film for name in query.asides for film in self._exact.get(name.exact, ())]
        near = _distinct(film for film in exact + loose + aside if query.allows(film, DOUBTFUL_YEARS))
        if not near:
            return None
        doubt = self._doubt(query, near, exact, loose)
        if not doubt:
            return Match(min(near, key=query.gap))
        return Match(candidates=tuple(sorted(near, key=query.gap)[:MOST_CANDIDATES]), doubt=doubt)

    def _doubt(self, query: _Query, near: list[Film], exact: list[Film], loose: list[Film]) -> str:
        """Why the nearest in year of the films with this title may not be the one meant, if it may not."""
        film = min(near, key=query.gap)
        if sum(query.gap(other) <= SURE_YEARS for other in near) > 1:
            return "several films have this title"
        if not (query.year and film.year):
            return "there is no year to tell it from a remake"
        if query.row.is_film is None:
            return "only the title and year agree"
        if film not in exact and (film not in loose or query.gap(film) or len(near) > 1):
            return SIMILAR
        if query.gap(film) > SURE_YEARS or (
            query.gap(film) and (len(near) > 1 or self._is_common(query, film))
        ):
            return YEAR_DIFFERS
        return ""

    def _is_common(self, query: _Query, film: Film) -> bool:
        """Whether another film a year away may well have the title: it is short, or names a series."""
        return any(
            len(name.words) < DISTINCTIVE_WORDS
            or any(other != film and not query.gap(other) for other in self._pieces.get(name.loose, ()))
            for name in query.spellings
        )

    def _suggest(self, queries: list[_Query]) -> Iterable[Match]:
        """For rows of one year: films of about that year whose title is nearly, or partly, the same."""
        names = [pair for pair in self._names if queries[0].gap(pair[1]) <= SURE_YEARS]
        keys = [name.loose for name, _ in names]
        for start in range(0, len(queries), _BATCH):
            batch = queries[start : start + _BATCH]
            wanted = [query.spellings[-1].loose if query.spellings else "" for query in batch]
            scores = process.cdist(
                wanted, keys, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS, dtype=np.uint8
            )
            for query, likeness in zip(batch, scores, strict=True):
                alike = sorted(np.flatnonzero(likeness), key=likeness.__getitem__, reverse=True)
                films = [names[index][1] for index in alike if not _is_sequel(query, *names[index])]
                films = _distinct(
                    film for film in films + self._in_part(query) if query.allows(film, SURE_YEARS)
                )
                yield Match(candidates=tuple(films[:MOST_CANDIDATES]), doubt=SIMILAR if films else "")

    def _in_part(self, query: _Query) -> list[Film]:
        """A whole title or subtitle in common may be a year out. A few words in common may not."""
        films: list[Film] = []
        for name in query.spellings:
            films += self._pieces.get(name.loose, ())
            films += self._bare.get(name.bare, ())
            alike = self._by_opening.get((query.year, name.words[0]), ()) if name.words and query.year else ()
            films += (film for other, film in alike if name.abridges(other) or other.abridges(name))
            for piece in sorted(name.pieces(), key=lambda piece: (-len(piece), piece)):
                whole = piece in name.parts
                if whole or 2 * len(piece) >= len(name.loose):
                    films += (film for film in self._loose.get(piece, ()) if whole or not query.gap(film))
                if whole and query.year:
                    films += (film for film in self._pieces.get(piece, ()) if film.year == query.year)
        return sorted((film for film in films if query.gap(film) <= SURE_YEARS), key=query.gap)


def _is_another(query: _Query, film: Film) -> bool:
    """Whether the row's year and its title both speak against the film."""
    return (
        query.gap(film) > DOUBTFUL_YEARS
        and bool(query.spellings)
        and not {name.loose for name in query.spellings} & {Spelling.of(title).loose for title in film.titles}
    )


def _is_sequel(query: _Query, name: Spelling, film: Film) -> bool:
    """Whether the titles differ only in a last number, and the years differ too."""
    stem = name.loose.rstrip("0123456789")
    return bool(query.gap(film)) and any(own.loose.rstrip("0123456789") == stem for own in query.spellings)
