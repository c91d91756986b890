"""What becomes of each row, once rewatches and repeats are settled."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from recommender.progress import Progress, silent
from recommender.readers.personal.rows import NO_RATING, About, Row
from recommender.titles.matching import SIMILAR, SURE_YEARS, YEAR_DIFFERS, Film, Match, Matcher
from recommender.titles.normalising import fold
from recommender.titles.spelling import Spelling

_NAMESAKE = "your file has another film of this title"
Pair = tuple["Outcome", Match]


@dataclass(slots=True)
class Outcome:
    """A film of the catalogue or a new one; or else a reason to skip the row.

    With `candidates` it is in doubt. Unless the person decides, it then takes `likeliest`, or a new film if
    it `is_new`, or else is left out.
    """

    row: Row
    film: Film | None = None
    is_new: bool = False
    candidates: tuple[Film, ...] | None = None
    likeliest: Film | None = None
    reason: str = ""
    repeats: bool = False  # it says nothing that another row does not
    tags: tuple[str, ...] = ()  # from every row about the film
    facts: dict[str, Any] | None = None  # likewise; None unless a film could be made of them


def settle(rows: Sequence[Row], films: Sequence[Film], progress: Progress = silent) -> list[Outcome]:
    """One outcome for each row. No film is given to two that say the same kind of thing."""
    outcomes = [Outcome(row, reason=row.fault) for row in rows]
    readable = [outcome for outcome in outcomes if outcome.reason in ("", NO_RATING)]
    matches = Matcher(films).match([outcome.row for outcome in readable], progress)
    _doubt_namesakes([outcome.row for outcome in readable], matches)

    same_film: dict[Hashable, list[Pair]] = defaultdict(list)
    for outcome, match in zip(readable, matches, strict=True):
        row = outcome.row
        if match.film:
            same_film[match.film.id].append((outcome, match))
        elif match.candidates or _can_be_added(row):
            title, year, _ = row.naming()
            key = ("imdb", row.imdb) if row.imdb else (fold(title) or title, year, row.tmdb)
            same_film[key].append((outcome, match))
        else:
            outcome.reason = outcome.reason or row.if_absent or "not in the catalogue, and it has no title"
    sure = {match.film.id for match in matches if match.film}
    for group in same_film.values():
        _settle_film(group, sure)
    return outcomes


def _settle_film(group: list[Pair], sure: set[int]) -> None:
    saying: dict[About, list[Pair]] = defaultdict(list)
    for pair in group:
        if not pair[0].reason:
            saying[pair[0].row.about].append(pair)
    tags = tuple(dict.fromkeys(tag for outcome, _ in group for tag in outcome.row.tags))
    kept: list[Pair] = []
    for about in filter(saying.__contains__, About):
        latest = max(saying[about], key=lambda pair: _recency(pair[0].row))[0]
        is_implied = bool(kept) and about in (About.SEEN, About.FILM)
        for outcome, match in saying[about]:
            # Two doubtful rows with addresses of their own are two films.
            is_another = match.doubt == _NAMESAKE and outcome.row.address not in ("", latest.row.address)
            if not is_implied and (outcome is latest or is_another):
                kept.append((outcome, match))
            elif about != About.RATING:
                outcome.repeats, outcome.reason = True, "another row has this film"
            elif outcome.row.fallback and not latest.row.fallback:
                outcome.reason = f"{latest.row.file} has the current rating of this film"
            else:
                where = "" if latest.row.file == outcome.row.file else f"{latest.row.file}, "
                outcome.reason = f"{where}line {latest.row.line} has a later rating of this film"
    facts = _facts(group) if kept and _can_be_added(group[0][0].row) else None
    for outcome, match in kept:
        outcome.tags = tags if outcome.row.about == kept[0][0].row.about else ()
        outcome.film, outcome.facts = match.film, facts
        if not match.film:
            _settle_doubt(outcome, match, sure)


def _can_be_added(row: Row) -> bool:
    return row.is_film is not False and bool(row.imdb or (row.title and not row.untitled))


def _facts(group: list[Pair]) -> dict[str, Any]:
    row = group[0][0].row
    facts: dict[str, Any] = {}
    for outcome, _ in reversed(group):
        facts |= outcome.row.facts
    title, year, others = row.naming()
    # An id that a doubted film has would lead back to that film.
    taken = {film.tmdb for _, match in group for film in match.candidates}
    facts |= {
        "title": title,
        "year": year,
        "other_titles": [*others, *facts.get("other_titles", ())],
        "imdb_number": row.imdb,
        "tmdb_id": 0 if row.tmdb in taken else row.tmdb,
    }
    return {name: value for name, value in facts.items() if value}


def _settle_doubt(outcome: Outcome, match: Match, sure: set[int]) -> None:
    """For a row with no sure film; other rows have those in `sure`.

    A duplicate can be merged later, so it is a safer mistake than rating another film.
    """
    row = outcome.row
    title, year, _ = row.naming()
    if match.candidates or row.if_absent:
        outcome.candidates, outcome.reason = match.candidates, match.doubt or row.if_absent
    same = [film for film in match.candidates if is_namesake(title, year, film.titles, film.year)]
    free = (film for film in match.candidates if film.id not in sure)
    likely = same or [film for film in free if _is_likely(title, year, film, match)]
    if len(likely) == 1 and row.is_film and match.doubt != _NAMESAKE:
        outcome.likeliest = likely[0]
    elif outcome.facts and not (same or row.if_absent):
        # With no year, a film of the same title is as likely to be the one meant as not.
        outcome.is_new = bool(year) or match.doubt in ("", SIMILAR)


def is_namesake(title: str, year: int, titles: Sequence[str], their_year: int) -> bool:
    """Whether a new film could not be told from this one."""
    return year == their_year and (fold(title) or title) in (fold(name) or name for name in titles)


def _is_likely(title: str, year: int, film: Film, match: Match) -> bool:
    """The same title a year away, or the film's title or subtitle alone in the same year."""
    if match.doubt == YEAR_DIFFERS:
        return abs(film.year - year) <= SURE_YEARS
    loose = Spelling.of(title).loose
    return 0 < year == film.year and any(loose in Spelling.of(name).parts for name in film.titles)


def _recency(row: Row) -> tuple[bool, int, int]:
    return not row.fallback, row.time, row.line


def _doubt_namesakes(rows: Sequence[Row], matches: list[Match]) -> None:
    """Where the file itself tells two films apart, they cannot both be one film of the catalogue."""
    by_title: dict[int, list[int]] = defaultdict(list)
    for place, match in enumerate(matches):
        if match.film and not match.by_id:
            by_title[match.film.id].append(place)
    for places in by_title.values():
        film = matches[places[0]].film
        assert film
        years = {rows[place].year for place in places} - {0}
        on_time = (
            [place for place in places if rows[place].year in (0, film.year)] if len(years) > 1 else places
        )
        names = {(row.file, row.imdb or row.tmdb or row.address) for row in map(rows.__getitem__, on_time)}
        most = max(Counter(file for file, name in names if name).values(), default=0)
        for place in set(places) - set(on_time if most < 2 else ()):
            matches[place] = Match(candidates=(film,), doubt=_NAMESAKE)
