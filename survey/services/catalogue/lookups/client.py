"""Requests to Wikidata and Wikipedia, within Wikimedia's limits across all of the site's processes."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from importlib.metadata import version
from typing import Any
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import Request

from django.conf import settings
from django.utils.translation import gettext as _

from survey.services.catalogue.lookups import switch, trouble
from survey.services.operations import fetching
from survey.services.operations.fetching import NoAnswer
from survey.services.operations.locks import exclusive

SECONDS_APART = 0.35  # 171 requests a minute, of about 200 that are allowed
REPLY_SECONDS, SEARCH_SECONDS = 20, 8
POLL_SECONDS = 0.02
MOST_BYTES = 20_000_000
MOST_LAG_SECONDS = 5


class Paused(Exception):
    """Nothing may be asked just now, which is no fault of what was to be asked."""


class Client:
    """For a worker, or with a deadline for a member who is waiting."""

    def __init__(self, deadline: float | None = None) -> None:
        self._deadline = deadline

    def wikidata(self, **query: str | int) -> dict[str, Any]:
        query = {"format": "json", "formatversion": 2, **query}
        if not self._deadline:
            query["maxlag"] = MOST_LAG_SECONDS
        address = _address(settings.WIKIDATA_URL, r"(/w)?$", "/w/api.php", ready=r"\.php$")
        return self._get(trouble.WIKIDATA, f"{address}?{urlencode(query)}")

    def summary(self, article: str) -> dict[str, Any]:
        """Empty if Wikipedia has no such article."""
        own_part = r"(/w/\w+\.php.*|/api(/rest_v1(/page(/summary)?)?)?|/wiki)?$"
        address = _address(settings.WIKIPEDIA_URL, own_part, "/api/rest_v1/page/summary", r"/page/summary$")
        return self._get(trouble.WIKIPEDIA, f"{address}/{quote(article.replace(' ', '_'), safe='')}")

    def _get(self, service: str, address: str) -> dict[str, Any]:
        if not self._deadline:
            with exclusive("lookup-search"):  # members go first
                pass
        with _taking_turn("lookup-request", self._deadline):
            # Checked for each request, so that turning lookups off stops work that is under way.
            if not (contact := switch.contact()):
                raise Paused(_("Lookups are off."))
            if trouble.holding_up(service, background=not self._deadline):
                raise Paused(_("Wikidata has asked this site to wait. Try again later."))
            began = time.monotonic()
            try:
                return self._ask(service, address, contact)
            except NoAnswer as fault:
                trouble.note(service, str(fault))
                raise
            finally:
                time.sleep(max(began + SECONDS_APART - time.monotonic(), 0))

    def _ask(self, service: str, address: str, contact: str) -> dict[str, Any]:
        request = Request(address, headers={"User-Agent": f"tagrec/{version('tagrec')} ({contact})"})
        seconds = max(self._deadline - time.monotonic(), POLL_SECONDS) if self._deadline else REPLY_SECONDS
        reply = fetching.get(request, seconds, MOST_BYTES)
        if reply.status == HTTPStatus.NOT_FOUND and service == trouble.WIKIPEDIA:
            return {}
        cause, code = f"HTTP {reply.status}", ""
        if reply.status == HTTPStatus.OK:
            match _parsed(reply.body):
                case {"error": {"code": str(code)}} if code != "no-such-entity":
                    cause = code if re.fullmatch(r"[\w-]{1,60}", code, re.ASCII) else _("an unknown error")
                case {"query": {"search": list()}} | {"entities": dict()} | {"type": str()} as answer:
                    return answer
                case {"error": {"code": "no-such-entity"}} as answer:
                    return answer
                case _:
                    cause = _("not the kind of reply that it documents")
        if reply.status in fetching.BUSY or code in ("maxlag", "ratelimited"):
            trouble.note(service, cause, max(reply.pause(0), 0), stops_everything=code != "maxlag")
            raise Paused(_("Wikidata has asked this site to wait. Try again later."))
        raise NoAnswer(cause)


@contextmanager
def for_a_search() -> Iterator[Client]:
    """All of its requests, and its wait for a turn, take SEARCH_SECONDS at most."""
    deadline = time.monotonic() + SEARCH_SECONDS
    with _taking_turn("lookup-search", deadline):
        yield Client(deadline)


@contextmanager
def _taking_turn(lock: str, deadline: float | None) -> Iterator[None]:
    while not deadline or time.monotonic() < deadline:
        with exclusive(lock, wait=not deadline) as had:
            if had:
                yield
                return
        time.sleep(POLL_SECONDS)
    raise Paused(_("Wikidata is slow just now. Try again in a moment."))


def _address(setting: str, own_part: str, path: str, ready: str) -> str:
    """The setting may be a site's address, or go some or all of the way to its API."""
    parts = urlsplit(setting)
    given = parts.path.rstrip("/")
    whole = given if re.search(ready, given) else re.sub(own_part, "", given, count=1) + path
    return f"{parts.scheme}://{parts.netloc}{whole}"


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
