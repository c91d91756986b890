"""Refusing a request by its declared size, before any of its body is read or spooled to disk.

Django reads no further than Content-Length, but of its own accord it takes uploaded files of any size.
"""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from recommender.exports import rows
from survey.services import posters
from survey.services.importing import uploads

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
        megabytes = _upload_limit(request)
        if megabytes and int(length) <= megabytes * 10**6 + SLACK:
            return None
        most = megabytes or settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20
        detail = _("The request is larger than the limit of %(most)s MB.") % {"most": f"{most:g}"}
        if request.path_info.startswith("/api/"):
            return JsonResponse({"detail": detail, "code": "too_large", "fields": {}}, status=413)
        return render(request, "413.html", {"detail": detail}, status=413)


def _upload_limit(request: HttpRequest) -> int:
    """0 where this caller may send no large file."""
    assert request.resolver_match
    if request.resolver_match.route == API_UPLOAD:
        return rows.MAX_MEGABYTES
    megabytes, permission = UPLOADS.get(request.resolver_match.view_name, (0, None))
    allowed = request.user.has_perm(permission) if permission else request.user.is_authenticated
    return megabytes if allowed else 0
