"""Trakt's JSON: a list of {rated_at, rating, type, movie: {title, year, ids: {imdb, tmdb}}}."""

import json
from typing import Any

from recommender.errors import InputError
from recommender.readers.personal.rows import Export, Row, check_rows, fill
from recommender.readers.personal.scales import Scale

_NOT_FILMS = {"episode": "an episode", "season": "a season", "show": "a show"}


def read_trakt(name: str, data: bytes) -> Export:
    try:
        entries = json.loads(data)
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to be Trakt's ratings.") from None
    except ValueError as error:
        raise InputError(f"{name} is not complete JSON: {error}.") from None
    if not isinstance(entries, list):
        raise InputError(f"{name} is not a list of ratings. From Trakt, give ratings-movies.json.")
    check_rows(name, len(entries))
    return Export("Trakt", [_row(Row(name, place), _object(entry)) for place, entry in enumerate(entries, 1)])


def _row(row: Row, entry: dict[str, Any]) -> Row:
    kind = _text(entry.get("type")).lower() or next((kind for kind in _NOT_FILMS if kind in entry), "movie")
    rated = _object(entry.get(kind))
    ids = _object(rated.get("ids"))
    text = {
        "title": rated.get("title") or _object(entry.get("show")).get("title"),
        "year": rated.get("year"),
        "imdb": ids.get("imdb"),
        "tmdb": ids.get("tmdb"),
        "rating": entry.get("rating"),
        "date": entry.get("rated_at"),
    }
    if kind != "movie":
        row.is_film, row.if_absent = False, _NOT_FILMS.get(kind, "not a film")
    return fill(row, {field: _text(value) for field, value in text.items()}, Scale(10))


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    """JSON can spell a NUL or half a surrogate pair, which no database stores."""
    return "" if value is None else str(value).encode(errors="replace").decode().replace("\0", "").strip()
