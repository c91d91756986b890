"""Version 3 of TMDB's API. No error raised here holds the key, or an address that may hold it."""

import json
import re
import threading
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from django.conf import settings
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item

REQUESTS_PER_SECOND = 20  # half of the ceiling that TMDB documents
TRIES, TIMEOUT_SECONDS, LONGEST_WAIT = 5, 20, 300
FIRST_BACKOFF_SECONDS = 1.0
MOST_BYTES = 2_000_000
POSTER_SIZE = "w342"
_SHORT_KEY = re.compile(r"[0-9a-fA-F]{32}")  # the "API key"; the "read access token" is a long JWT


@dataclass(frozen=True)
class Film:
    image_url: str = ""
    keywords: tuple[str, ...] = ()
    found: bool = False


class Client:
    """Threads may share one, and then share its pace and its pauses."""

    def __init__(self) -> None:
        self._turn, self._next_at = threading.Lock(), 0.0
        self._failure: InputError | None = None
        try:
            images = self._get("configuration")["images"]
            sizes = images["poster_sizes"]
            self._images = images["secure_base_url"] + (POSTER_SIZE if POSTER_SIZE in sizes else sizes[-1])
        except (LookupError, TypeError):
            raise _not_understood() from None

    def film(self, item: Item) -> Film:
        """By TMDB id or else by IMDb id. After one failure it asks nothing more."""
        if self._failure:
            raise self._failure
        try:
            details = self._details(item.tmdb_id) if item.tmdb_id else None
            # Data sets hold outdated TMDB ids, and ids of series that are also the ids of other films.
            if item.imdb_id and (not details or (details.get("imdb_id") or item.imdb_id) != item.imdb_id):
                found = (self._get(f"find/{item.imdb_id}", external_source="imdb_id") or {}).get(
                    "movie_results"
                )
                details = self._details(found[0]["id"]) if found else None
            if not details:
                return Film()
            words = tuple(str(word["name"]) for word in details["keywords"]["keywords"])
            path = details.get("poster_path")
            return Film(self._images + path if path else "", words, found=True)
        except (LookupError, TypeError, AttributeError):
            self._failure = _not_understood()
        except InputError as error:
            self._failure = error
        raise self._failure

    def _details(self, tmdb_id: int) -> Any:
        return self._get(f"movie/{tmdb_id}", append_to_response="keywords")

    def _get(self, path: str, **query: str) -> Any:
        """The answer, or None for something that TMDB does not have."""
        request = _request(path, query)
        for attempt in range(TRIES):
            self._wait_for_turn()
            pause = FIRST_BACKOFF_SECONDS * 2**attempt
            try:
                with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
                    return json.loads(response.read(MOST_BYTES))
            except HTTPError as error:
                error.close()
                if error.code == HTTPStatus.NOT_FOUND:
                    return None
                if error.code == HTTPStatus.UNAUTHORIZED:
                    raise InputError(_("TMDB refused the key. Check TAGREC_TMDB_KEY.")) from None
                cause, pause = f"HTTP {error.code}", _seconds(error.headers.get("Retry-After", ""), pause)
                if (error.code < 500 and error.code != HTTPStatus.TOO_MANY_REQUESTS) or pause > LONGEST_WAIT:
                    break
            except (OSError, HTTPException) as error:
                cause = type(getattr(error, "reason", error)).__name__
            except ValueError:
                raise _not_understood() from None
            with self._turn:
                self._next_at = max(self._next_at, time.monotonic() + pause)
        raise InputError(
            _("TMDB is not answering (%(cause)s). Run this again later: it carries on where it stopped.")
            % {"cause": cause}
        )

    def _wait_for_turn(self) -> None:
        while True:
            with self._turn:
                if (wait := self._next_at - time.monotonic()) <= 0:
                    self._next_at = time.monotonic() + 1 / REQUESTS_PER_SECOND
                    return
            time.sleep(wait)


def _request(path: str, query: dict[str, str]) -> Request:
    key = settings.TMDB_KEY
    is_short = _SHORT_KEY.fullmatch(key)
    request = Request(
        f"{settings.TMDB_URL.rstrip('/')}/{path}?{urlencode(query | ({'api_key': key} if is_short else {}))}"
    )
    if not is_short:
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    return request


def _seconds(retry_after: str, otherwise: float) -> float:
    """Retry-After is a number of seconds or a date."""
    try:
        if retry_after.strip().isdecimal():
            return int(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return otherwise


def _not_understood() -> InputError:
    return InputError(_("The answer was not what TMDB documents. Check TAGREC_TMDB_URL."))
