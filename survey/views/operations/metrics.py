"""Counting and timing requests, and /metrics."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from time import perf_counter

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Counter, Histogram, Metric, generate_latest, values
from prometheus_client.multiprocess import MultiProcessCollector

from survey.services.operations import gauges
from survey.services.people import accounts

FOLDER = "PROMETHEUS_MULTIPROC_DIR"
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)

_requests = Counter("tagrec_requests", "Requests answered.", ["route", "method", "status"], registry=None)
_seconds = Histogram("tagrec_request_seconds", "Time to answer.", ["route"], buckets=BUCKETS, registry=None)


def share_through(folder: str) -> None:
    """Before the first request: each process counts in a mapped file there, and any one adds them up."""
    os.environ[FOLDER] = folder
    values.ValueClass = values.get_value_class()  # the library chose when it was imported


def measure(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        began = perf_counter()
        response = get_response(request)
        # Patterns, never paths: a path may hold a secret, and a caller could make up any number of them.
        route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
        method = request.method if request.method in METHODS else "other"
        with suppress(OSError):  # no room for the counts is no reason to fail a request
            count, times = _series(route, method, response.status_code)
            count.inc()
            times.observe(perf_counter() - began)
        return response

    return middleware


@cache
def _series(route: str, method: str, status: int) -> tuple[Counter, Histogram]:
    return _requests.labels(route, method, status), _seconds.labels(route)


class _Everything:
    def collect(self) -> Iterator[Metric]:
        yield from gauges.collect()
        for source in [MultiProcessCollector(None)] if FOLDER in os.environ else [_requests, _seconds]:
            yield from source.collect()


@never_cache
@require_safe
@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    if not _may_read(request):
        refusal = "This needs an admin's login or token, or TAGREC_METRICS_TOKEN.\n"
        return HttpResponse(refusal, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_Everything()), CONTENT_TYPE_PLAIN_0_0_4)


def _may_read(request: HttpRequest) -> bool:
    match request.headers.get("Authorization", "").split():
        case [scheme, secret] if scheme.lower() in ("bearer", "token"):
            if settings.METRICS_TOKEN and constant_time_compare(secret, settings.METRICS_TOKEN):
                return True
            owner = accounts.token_owner(secret)
            return bool(owner and owner.is_superuser)
    return request.user.is_superuser
