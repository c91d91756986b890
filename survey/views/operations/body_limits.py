"""How large a request's body may be, by its address and its sender.

Django reads no further than Content-Length, but of its own accord it takes uploaded files of any size.
"""

from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, close_old_connections
from django.http import HttpRequest, HttpResponse, JsonResponse, parse_cookie
from django.shortcuts import render
from django.urls import Resolver404, ResolverMatch, resolve
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from recommender.readers.personal import rows
from survey.models import User
from survey.services.catalogue import posters
from survey.services.catalogue.data_sets import uploads
from survey.services.people import accounts

SLACK = 2 * 10**6  # for the rest of the form; just past a limit, the form's own message is the better one

# View name -> its limit in megabytes, and the permission that it takes beyond being logged in.
UPLOADS = {
    "import-ratings": (rows.MAX_MEGABYTES, None),
    "admin:survey_item_add": (posters.MOST_MEGABYTES, "survey.add_item"),
    "admin:survey_item_change": (posters.MOST_MEGABYTES, "survey.change_item"),
    "admin:survey_item_upload": (uploads.MOST_MEGABYTES, "survey.add_item"),
}
API_UPLOAD = "api/v1/imports/"  # the API checks a token later, but still before it reads a body


class BodyLimits(MiddlewareMixin):
    """Stands before the CSRF check, which reads a form for anyone."""

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if not length.isdecimal() or int(length) <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return None
        assert request.resolver_match
        megabytes = _upload_limit(request.resolver_match, request.user)
        if megabytes and int(length) <= megabytes * 10**6 + SLACK:
            return None
        most = megabytes or settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20
        detail = _("The request is larger than the limit of %(most)s MB.") % {"most": f"{most:g}"}
        if request.path_info.startswith("/api/"):
            return JsonResponse({"detail": detail, "code": "too_large", "fields": {}}, status=413)
        return render(request, "413.html", {"detail": detail}, status=413)


def most_to_store(path: str, cookies: str, authorization: str) -> int:
    """For the web server, which asks before it stores a large body. 0 if it should store none.

    Every connection waits meanwhile, so this only reads. The request is authenticated properly afterwards.
    """
    close_old_connections()  # as before a request
    with suppress(Resolver404, Error):
        match = resolve(path)
        if sender := _sender(cookies, authorization if match.route == API_UPLOAD else ""):
            megabytes = _upload_limit(match, sender)
            return megabytes and megabytes * 10**6 + SLACK
    return 0


def _sender(cookies: str, authorization: str) -> User | None:
    match authorization.split():
        case [scheme, secret] if scheme.lower() == "token":
            return accounts.token_owner(secret)
    user_id = SessionStore(parse_cookie(cookies).get(settings.SESSION_COOKIE_NAME)).get(SESSION_KEY)
    return User.objects.filter(pk=user_id, is_active=True).first() if user_id else None


def _upload_limit(match: ResolverMatch, user: User | AnonymousUser) -> int:
    """0 where this caller may send no large file."""
    if match.route == API_UPLOAD:
        return rows.MAX_MEGABYTES
    megabytes, permission = UPLOADS.get(match.view_name, (0, None))
    allowed = user.has_perm(permission) if permission else user.is_authenticated
    return megabytes if allowed else 0
