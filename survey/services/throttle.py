"""Limits on guessing. Each counts one client's tries, so that nobody can use up another's."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network

from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from rest_framework.throttling import BaseThrottle

from recommender.errors import InputError
from survey.models import Attempt

WINDOW_MINUTES = 15


class TooManyTries(InputError):
    pass


@dataclass(frozen=True)
class Limit:
    purpose: str
    per_name: int
    in_all: int

    def count(self, client: str, name: str) -> None:
        """Call it before the work, so that requests sent together cannot all slip under the limit."""
        tries, target = Attempt.objects.filter(client=self._digest(client)), self._digest(name)
        with transaction.atomic():
            Attempt.objects.filter(made__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
            attempt = Attempt.objects.create(client=self._digest(client), target=target)
        targets = list(tries.values_list("target", flat=True))
        if len(targets) > self.in_all or targets.count(target) > self.per_name:
            attempt.delete()  # a refusal does not lengthen the wait
            raise TooManyTries(
                _("Too many tries. Wait %(minutes)d minutes and try again.") % {"minutes": WINDOW_MINUTES}
            )

    def forgive(self, client: str, name: str) -> None:
        Attempt.objects.filter(client=self._digest(client), target=self._digest(name)).delete()

    def _digest(self, text: str) -> str:
        return salted_hmac(f"tagrec {self.purpose}", text.casefold(), algorithm="sha256").hexdigest()


LOGIN = Limit("login", per_name=10, in_all=200)
RESET = Limit("reset", per_name=3, in_all=30)
SIGNUP = Limit("signup", per_name=10, in_all=100)  # a class may share one address
CONFIRM = Limit("confirm", per_name=10, in_all=10)


def client_address(request: HttpRequest) -> str:
    """As the outermost of TAGREC_PROXIES saw it. One IPv6 subscriber has a whole /64."""
    address = BaseThrottle().get_ident(request) or ""  # type: ignore[arg-type]
    with suppress(ValueError):
        parsed = IPv6Address(address)
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address
