"""One shape for every error: {"detail": words, "code": name, "fields": {field: [words]}}."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404
from rest_framework import exceptions, views
from rest_framework.response import Response

from recommender.errors import InputError
from survey.api import throttles
from survey.services.people.throttle import WINDOW_MINUTES, TooManyTries
from survey.services.ratings.saving import Overtaken

ERRORS = {
    400: ("invalid", "The request is wrong."),
    401: ("not_authenticated", "The token or login is missing or wrong."),
    403: ("permission_denied", "You may not do that, or a session's CSRF token is wrong."),
    404: ("not_found", "There is no such address, record or page."),
    405: ("method_not_allowed", "This address does not take that method."),
    406: ("not_acceptable", "The answer cannot be given in a type that you accept."),
    409: ("conflict", "A newer choice stands."),
    413: ("too_large", "The request is larger than the limit of 2.5 MB."),
    415: ("unsupported_media_type", "The body's media type or character set is not supported."),
    429: ("throttled", "There were too many requests."),
    500: ("server_error", "Something went wrong on the server. Its log has the cause."),
    503: ("unavailable", "The site cannot do that just now. Send the request again later."),
}
MOST_FIELDS = 1000


class TooLarge(exceptions.APIException):
    status_code = 413
    default_code, default_detail = ERRORS[413]


class Conflict(exceptions.APIException):
    status_code = 409
    default_code, default_detail = ERRORS[409]


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, exceptions.NotAuthenticated | exceptions.AuthenticationFailed):
        try:
            # DRF refuses these before it asks a throttle.
            throttles.PerStranger().allow_request(context["request"], context["view"])
        except exceptions.Throttled as refusal:
            error = refusal
    elif isinstance(error, TooManyTries):
        error = exceptions.Throttled(WINDOW_MINUTES * 60, str(error))
    elif isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied(str(error) or None)
    elif isinstance(error, Overtaken):
        error = Conflict(str(error))
    elif isinstance(error, InputError):
        error = exceptions.ValidationError(str(error))
    elif isinstance(error, RequestDataTooBig):
        error = TooLarge()
    elif isinstance(error, RecursionError):
        error = exceptions.ParseError("The JSON is nested too deeply.")
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    response = views.exception_handler(error, context)
    if response is None or not isinstance(error, exceptions.APIException):
        return response
    fields: dict[str, list[str]] = {}
    for path, message in islice(_messages(error.detail, ()), MOST_FIELDS):
        fields.setdefault(".".join(path), []).append(message)
    words = [f"{name}: {messages[0]}" if name else messages[0] for name, messages in fields.items()]
    fields.pop("", None)
    response.data = {"detail": " ".join(words[:5]), "code": error.default_code, "fields": fields}
    return response


def _messages(detail: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _messages(inner, path if name == "non_field_errors" else (*path, str(name)))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _messages(inner, path if isinstance(inner, str) else (*path, str(index)))
    else:
        yield path, str(detail).encode(errors="replace").decode()  # it may quote a lone surrogate
