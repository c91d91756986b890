"""Request rates. DRF counts them in Django's default cache, this process's memory, so they cost no query."""

from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import AnonRateThrottle, UserRateThrottle

from survey.services.people.throttle import client_address


class PerUser(UserRateThrottle):
    rate = "30000/minute"

    def get_ident(self, request: Request) -> str:
        return f"address:{client_address(request)}"

    def throttle_failure(self) -> bool:
        raise Throttled(self.wait(), f"The limit is {self.num_requests:,} requests a minute.")  # type: ignore[attr-defined]


class PerStranger(AnonRateThrottle, PerUser):
    """No login, or a wrong token. People with a good one at the same address are not held up."""

    rate = "10000/minute"
