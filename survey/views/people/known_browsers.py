"""A browser that has logged in to an account has tries of its own at that account.

So a stranger at the same address, be it a campus's or an undeclared proxy's, cannot lock its owner out.
"""

import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from survey.models import User
from survey.services.people import throttle

COOKIE, LIFETIME = "known_browser", timedelta(days=365)
_JUST_IN = "tagrec.just_logged_in"


def login_client(request: HttpRequest, username: str) -> throttle.Client:
    """Whose tries this one counts among. The cookie is signed with the name, and does not hold it."""
    browser = request.get_signed_cookie(COOKIE, None, salt=username, max_age=LIFETIME)
    return throttle.Client(f"browser {browser}") if browser else throttle.visitor(request)


@receiver(user_logged_in)
def _note(request: HttpRequest, user: User, **_: Any) -> None:
    request.META[_JUST_IN] = user.username


class RememberBrowser(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if username := request.META.get(_JUST_IN):
            response.set_signed_cookie(
                COOKIE,
                secrets.token_hex(16),
                salt=username,
                max_age=LIFETIME,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response
