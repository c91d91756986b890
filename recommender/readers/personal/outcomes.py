"""What becomes of each row, once rewatches and repeats are settled."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from recommender.progress import Progress, silent
from recommender.readers.personal.rows import NO_RATING, Row
from recommender.titles.matching import Film, Match, Matcher


@dataclass(slots=True)
class Outcome:
    """A film to rate or tag; or else a reason, and perhaps candidates to choose from."""

    row: Row
    film: Film | None = None
    candidates: tuple[Film, ...] = ()
    reason: str = ""
    tags: tuple[str, ...] = ()  # from every row about the film


def settle(rows: Sequence[Row], films: Sequence[Film], progress: Progress = silent) -> list[Outcome]:
    """One outcome for each row. No film is given to two."""
    outcomes = [Outcome(row, reason=row.fault) for row in rows]
    readable = [outcome for outcome in outcomes if outcome.reason in ("", NO_RATING)]
    matches = Matcher(films).match([outcome.row for outcome in readable], progress)
    _doubt_namesakes([outcome.row for outcome in readable], matches)

    same_film: dict[Hashable, list[tuple[Outcome, Match]]] = defaultdict(list)
    for outcome, match in zip(readable, matches, strict=True):
        row = outcome.row
        if match.film or match.candidates:
            key = match.film.id if match.film else (row.title, row.year, row.imdb, row.tmdb)
            same_film[key].append((outcome, match))
        else:
            outcome.reason = outcome.reason or row.if_absent
    for group in same_film.values():
        rated = [pair for pair in group if pair[0].row.stars]
        # A row with no rating gives its tags to one that has. This site's own download has them without.
        rated = rated or [pair for pair in group if pair[0].row.only_tags and pair[1].film]
        if not rated:
            continue
        latest, match = max(rated, key=lambda pair: _recency(pair[0].row))
        tags = tuple(dict.fromkeys(tag for outcome, _ in group for tag in outcome.row.tags))
        for outcome, own in rated:
            # Two doubtful rows with addresses of their own are two films.
            if outcome is latest or (own.candidates and outcome.row.address not in ("", latest.row.address)):
                outcome.film, outcome.candidates = match.film, match.candidates
                outcome.tags = tags
                outcome.reason = match.doubt if outcome.row.stars else f"{NO_RATING}, so only its tags come"
            elif outcome.row.fallback and not latest.row.fallback:
                outcome.reason = f"{latest.row.file} has the current rating of this film"
            else:
                where = "" if latest.row.file == outcome.row.file else f"{latest.row.file}, "
                outcome.reason = f"{where}line {latest.row.line} has a later rating of this film"
    return outcomes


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
        names = {rows[place].imdb or rows[place].tmdb or rows[place].address for place in on_time} - {""}
        for place in set(places) - set(on_time if len(names) < 2 else ()):
            matches[place] = Match(candidates=(film,), doubt="your file has another film of this title")
