"""Limits on guessing. Each counts one client's tries, so that nobody can use up another's."""

import logging
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from ipaddress import IPv6Address, IPv6Network, ip_network

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from rest_framework.settings import api_settings
from rest_framework.throttling import BaseThrottle

from recommender.errors import InputError
from survey.models import Attempt

WINDOW_MINUTES = 15
PROXY_HEADERS = ("X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Forwarded", "Via")

logger = logging.getLogger(__name__)


class TooManyTries(InputError):
    pass


@dataclass(frozen=True)
class Client:
    key: str
    forwarded: str = ""  # the visitor that an undeclared proxy names. It may be made up.
    note: str = ""  # who else may have used up these tries


@dataclass(frozen=True)
class Limit:
    purpose: str
    per_name: int
    in_all: int

    def count(self, client: Client, name: str = "") -> None:
        """Call it before the work, so that requests sent together cannot all slip under the limit."""
        with transaction.atomic():
            Attempt.objects.filter(made__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
            attempt = Attempt.objects.create(**self._row(client, name))
        tries = Attempt.objects.filter(client=attempt.client)
        for counted, most in ((tries.filter(target=attempt.target), self.per_name), (tries, self.in_all)):
            if _are_too_many(counted, attempt.forwarded, most):
                attempt.delete()  # a refusal does not lengthen the wait
                wait = _("Too many tries. Wait %(minutes)d minutes and try again.")
                raise TooManyTries(f"{wait % {'minutes': WINDOW_MINUTES}} {client.note}".strip())

    def forgive(self, client: Client, name: str = "") -> None:
        Attempt.objects.filter(**self._row(client, name)).delete()

    def _row(self, client: Client, name: str) -> dict[str, str]:
        return {
            field: salted_hmac(f"tagrec {self.purpose}", text, algorithm="sha256").hexdigest()
            for field, text in (("client", client.key), ("forwarded", client.forwarded), ("target", name))
        }


LOGIN = Limit("login", per_name=10, in_all=200)
RESET = Limit("reset", per_name=3, in_all=30)
SIGNUP = Limit("signup", per_name=10, in_all=100)  # a class may share one address
CONFIRM = Limit("confirm", per_name=10, in_all=10)


def visitor(request: HttpRequest) -> Client:
    """Someone known only by their network address."""
    address = client_address(request)
    note = _("Tries are counted by network address, so they may have been someone else's.")
    if not _may_be_a_proxy(address):
        return Client(address, note=note)
    if has_undeclared_proxy(request):
        _warn_once()
    advice = _("If this site is behind a proxy, its admin should set TAGREC_PROXIES to tell visitors apart.")
    forwarded = request.headers.get("X-Forwarded-For") or request.headers.get("X-Real-IP", "")
    return Client(address, _subscriber(forwarded.rpartition(",")[2].strip()), f"{note} {advice}")


def client_address(request: HttpRequest) -> str:
    """As the outermost of TAGREC_PROXIES saw it."""
    return _subscriber(BaseThrottle().get_ident(request) or "")  # type: ignore[arg-type]


def has_undeclared_proxy(request: HttpRequest) -> bool:
    return not api_settings.NUM_PROXIES and any(header in request.headers for header in PROXY_HEADERS)


def _are_too_many(tries: QuerySet[Attempt], forwarded: str, most: int) -> bool:
    """Each forwarded address has `most` tries, and takes at most a third of the `most` that all share.

    So one stranger cannot use up the others' tries, and making addresses up gains only about threefold.
    """
    counts = Counter(tries.values_list("forwarded", flat=True))
    shared = sum(min(count, max(most // 3, 1)) for count in counts.values())
    return max(counts[forwarded], shared) > most


def _may_be_a_proxy(address: str) -> bool:
    try:
        return not api_settings.NUM_PROXIES and not ip_network(address).is_global
    except ValueError:
        return False


def _subscriber(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    with suppress(ValueError):
        parsed = IPv6Address(address)
        if parsed.is_loopback:
            return address
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address


@cache
def _warn_once() -> None:
    logger.warning("A request came through a proxy, but TAGREC_PROXIES is 0. Set it, usually to 1.")
