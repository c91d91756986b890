"""A request whose film, tag or person went while it ran is answered as if it had come a moment later."""

import sqlite3

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from survey.models import User
from survey.services.operations.outages import is_outage

FOREIGN_KEY_VIOLATION = "23503"  # PostgreSQL's code


class DeletedRows(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if is_outage(error):
            return None
        user = request.user
        if user.pk and not User.objects.filter(pk=user.pk, is_active=True).exists():
            if request.path_info.startswith("/api/"):
                return HttpResponse(status=401, headers={"WWW-Authenticate": "Token"})
            return redirect_to_login(request.get_full_path())
        if request.method != "GET" and (isinstance(error, ObjectDoesNotExist) or _is_broken_key(error)):
            raise Http404 from error
        return None


def _is_broken_key(error: Exception) -> bool:
    return isinstance(error, IntegrityError) and (
        getattr(error.__cause__, "sqlstate", None) == FOREIGN_KEY_VIOLATION
        or getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY
    )
