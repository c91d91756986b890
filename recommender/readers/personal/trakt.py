"""Trakt's JSON: a list of {type, movie: {title, year, ids: {imdb, tmdb}}}.

A rating has `rating` and `rated_at`, a watched film `watched_at` or `last_watched_at`, and an entry of any
list `listed_at`.
"""

import json
from typing import Any

from recommender.errors import InputError
from recommender.readers.personal.layouts import list_named
from recommender.readers.personal.rating_column import Answers, which_list
from recommender.readers.personal.rows import About, Export, Row, check_rows, fill
from recommender.readers.personal.scales import Scale

_NOT_FILMS = {"episode": "an episode", "season": "a season", "show": "a show"}


def read_trakt(name: str, data: bytes, answers: Answers) -> Export:
    try:
        entries = json.loads(data)
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to be Trakt's ratings.") from None
    except ValueError as error:
        raise InputError(f"{name} is not complete JSON: {error}.") from None
    if not isinstance(entries, list):
        raise InputError(f"{name} is not a list of ratings. From Trakt, give ratings-movies.json.")
    check_rows(name, len(entries))
    listed = About(answers.unrated) if answers.unrated else list_named(name)
    rows = []
    for place, entry in enumerate(map(_object, entries), 1):
        watched = entry.get("watched_at") or entry.get("last_watched_at")
        if "listed_at" in entry and not listed:
            raise which_list(name)
        rows.append(_row(Row(name, place, about=listed or (About.SEEN if watched else About.RATING)), entry))
    return Export("Trakt", rows)


def _row(row: Row, entry: dict[str, Any]) -> Row:
    kind = _text(entry.get("type")).lower() or next((kind for kind in _NOT_FILMS if kind in entry), "movie")
    rated = _object(entry.get(kind))
    ids = _object(rated.get("ids"))
    genres = rated.get("genres")
    dates = map(entry.get, ("rated_at", "watched_at", "last_watched_at", "listed_at"))
    text = {
        "title": rated.get("title") or _object(entry.get("show")).get("title"),
        "year": rated.get("year"),
        "imdb": ids.get("imdb"),
        "tmdb": ids.get("tmdb"),
        "rating": entry.get("rating"),
        "date": next(filter(None, dates), None),
        "genres": ",".join(map(_text, genres)) if isinstance(genres, list) else "",
        "runtime": rated.get("runtime"),
    }
    if kind != "movie":
        row.is_film, row.if_absent = False, _NOT_FILMS.get(kind, "not a film")
    return fill(row, {field: _text(value) for field, value in text.items()}, Scale(10))


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    """JSON can spell a NUL or half a surrogate pair, which no database stores."""
    return "" if value is None else str(value).encode(errors="replace").decode().replace("\0", "").strip()
