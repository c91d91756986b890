"""Version 3 of TMDB's API. No error raised here holds the key, or an address that may hold it."""

import json
import re
import threading
import time
from dataclasses import dataclass
from http import HTTPStatus
from itertools import count
from operator import index
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request

from django.conf import settings
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item
from survey.services.operations import fetching
from survey.services.operations.fetching import NoAnswer

REQUESTS_PER_SECOND = 20  # half of the ceiling that TMDB documents
TRIES, TRIES_WHEN_BUSY, TIMEOUT_SECONDS, LONGEST_WAIT = 3, 5, 20, 300
FIRST_BACKOFF_SECONDS = 1.0
MOST_BYTES = 2_000_000
POSTER_SIZE = "w342"
INVALID_ID = 44  # TMDB's own status code, which comes with HTTP 500
MALFORMED = (json.JSONDecodeError, UnicodeDecodeError, LookupError, TypeError, AttributeError)
_SHORT_KEY = re.compile(r"[0-9a-fA-F]{32}")  # the "API key"; the "read access token" is a long JWT


@dataclass(frozen=True)
class Film:
    tmdb_id: int | None = None  # None if TMDB does not have it
    image_url: str = ""
    fault: str = ""  # why there is no answer


class Client:
    """Threads may share one, and then share its pace and its pauses."""

    def __init__(self) -> None:
        self._lock, self._next_at = threading.Lock(), 0.0
        self._failure: InputError | None = None
        self._images = self._image_address()

    def film(self, item: Item) -> Film:
        """Raises InputError only when TMDB as a whole fails, and then asks nothing more."""
        if self._failure:
            raise self._failure
        try:
            try:
                return self._look_up(item)
            except MALFORMED:
                return Film(fault=_("not what TMDB documents"))
            except NoAnswer as fault:
                self._image_address()  # to tell an outage from a fault of this film's
                return Film(fault=str(fault))
        except InputError as error:
            self._failure = error
            raise

    def _image_address(self) -> str:
        try:
            images = self._get("configuration")["images"]
            sizes = images["poster_sizes"]
            return images["secure_base_url"] + (POSTER_SIZE if POSTER_SIZE in sizes else sizes[-1])
        except MALFORMED:
            raise InputError(_("The answer was not what TMDB documents. Check TAGREC_TMDB_URL.")) from None
        except NoAnswer as fault:
            raise _outage(str(fault)) from None

    def _look_up(self, item: Item) -> Film:
        tmdb_id, details, fault = item.tmdb_id, None, None
        try:
            details = self._get(f"movie/{tmdb_id}") if tmdb_id else None
        except NoAnswer as error:
            fault = error
        # Data sets hold outdated TMDB ids, and ids of series that are also the ids of other films.
        if item.imdb_id and (not details or (details.get("imdb_id") or item.imdb_id) != item.imdb_id):
            found = (self._get(f"find/{item.imdb_id}", external_source="imdb_id") or {}).get("movie_results")
            tmdb_id = index(found[0]["id"]) if found else item.tmdb_id
            if tmdb_id == item.tmdb_id:
                details = details if found else None
            else:
                details, fault = self._get(f"movie/{tmdb_id}"), None
        if fault:
            raise fault
        if not details:
            return Film()
        path = details["poster_path"]
        return Film(tmdb_id, self._images + path if path else "")

    def _get(self, path: str, **query: str) -> Any:
        """The answer, or None for something that TMDB does not have."""
        request = _request(path, query)
        for attempt in count(1):
            self._keep_pace()
            pause, is_busy = FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1), False
            try:
                reply = fetching.get(request, TIMEOUT_SECONDS, MOST_BYTES)
            except NoAnswer as fault:
                cause = str(fault)
            else:
                if reply.status == HTTPStatus.OK:
                    return json.loads(reply.body)
                if reply.status == HTTPStatus.NOT_FOUND or _status_code(reply.body) == INVALID_ID:
                    return None
                if reply.status == HTTPStatus.UNAUTHORIZED:
                    raise InputError(_("TMDB refused the key. Check TAGREC_TMDB_KEY."))
                cause, is_busy = f"HTTP {reply.status}", reply.status in fetching.BUSY
                if reply.status < 500 and not is_busy:
                    break
                if (pause := reply.pause(pause)) > LONGEST_WAIT:
                    raise _outage(cause)
            if attempt >= (TRIES_WHEN_BUSY if is_busy else TRIES):
                break
            if is_busy:
                with self._lock:
                    self._next_at = max(self._next_at, time.monotonic() + pause)
            else:
                time.sleep(max(pause, 0))
        raise NoAnswer(cause)

    def _keep_pace(self) -> None:
        while True:
            with self._lock:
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


def _status_code(body: bytes) -> Any:
    try:
        return json.loads(body)["status_code"]
    except MALFORMED:
        return None


def _outage(cause: str) -> InputError:
    return InputError(
        _("TMDB is not answering (%(cause)s). Run this again later: it carries on where it stopped.")
        % {"cause": cause}
    )
