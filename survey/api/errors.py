"""One shape for every error: {"detail": words, "code": name, "fields": {field: [words]}}."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import Http404
from rest_framework import exceptions, views
from rest_framework.response import Response

from recommender.errors import InputError


class TooLarge(exceptions.APIException):
    status_code = 413
    default_detail = "The request is larger than the limit of 2.5 MB."
    default_code = "too_large"


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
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
    for path, message in _messages(error.detail, ()):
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
        yield path, str(detail)
