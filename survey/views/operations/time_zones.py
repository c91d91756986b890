"""Pages show moments in the reader's time zone, which static/js/time-zone.js keeps in a cookie."""

from collections.abc import Callable
from functools import cache
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

COOKIE = "time_zone"

_zones = cache(available_timezones)  # it opens some 600 files


def readers_zone(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    zones = _zones()

    def middleware(request: HttpRequest) -> HttpResponse:
        zone = request.COOKIES.get(COOKIE)
        # The API reads and writes UTC, whoever calls it.
        if zone not in zones or request.path_info.startswith("/api/"):
            return get_response(request)
        with timezone.override(zone):
            return get_response(request)

    return middleware
