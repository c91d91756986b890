"""Gives the API's error shape to what Django answers before, or instead of, an endpoint."""

import codecs
import json
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from rest_framework.exceptions import UnsupportedMediaType

from survey.api.errors import ERRORS

JSON = "application/json"
CHARSETS = {"utf-8", "ascii", "iso8859-1"}  # Django would accept any Python codec, such as "hex"


def one_error_shape(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/"):
            return get_response(request)
        if request.encoding and codecs.lookup(request.encoding).name not in CHARSETS:
            response = HttpResponse(status=UnsupportedMediaType.status_code)
        else:
            response = get_response(request)
        if response.status_code == 301:
            response.status_code = 308  # after a 301 for a missing slash, clients repeat a POST as a GET
        elif response.status_code >= 400 and response.get("Content-Type") != JSON:
            code, detail = ERRORS.get(response.status_code, ("error", response.reason_phrase))
            response.content = json.dumps({"detail": detail, "code": code, "fields": {}})
            response["Content-Type"], response["Content-Length"] = JSON, len(response.content)
        return response

    return middleware
