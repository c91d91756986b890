"""The OpenAPI description, and the page that shows it."""

import threading
from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request

from survey.api.errors import ERRORS

TEXT = {"type": "string"}
ERROR = {
    "type": "object",
    "required": ["detail", "code", "fields"],
    "properties": {
        "detail": TEXT | {"description": "The cause, in words."},
        "code": TEXT | {"description": "The kind of error, such as `invalid` or `not_found`."},
        "fields": {
            "type": "object",
            "description": "Messages by the path of each wrong value, such as `ratings.3.stars`.",
            "additionalProperties": {"type": "array", "items": TEXT},
        },
    },
}
_generating = threading.Lock()  # drf-spectacular loads its extensions in a way that two threads break
RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}


def add_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """A drf-spectacular hook: every operation can answer with the one error shape."""
    components = result["components"]
    components["schemas"]["Error"] = ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    components["responses"] = {
        code: {"description": words, "content": content} for code, words in ERRORS.values()
    }
    components["responses"]["throttled"]["headers"] = RETRY_AFTER
    for operations in result["paths"].values():
        for operation in operations.values():
            statuses = [
                400,
                401,
                403,
                404,
                429,
                500,
                503,
                *([413, 415] if "requestBody" in operation else []),
                *([409] if any(each["name"] == "age" for each in operation.get("parameters", [])) else []),
            ]
            for status in sorted(statuses):
                operation["responses"][str(status)] = {"$ref": f"#/components/responses/{ERRORS[status][0]}"}
            if "parameters" in operation:
                operation["responses"]["431"] = {"description": "From the web server: the URL is too long."}
    return result


@cache
def _rendered(renderer: Any) -> bytes:
    """Once a process: it takes a while, and anyone may ask."""
    return renderer().render(SchemaGenerator().get_schema(public=True), renderer_context={})


class Schema(SpectacularAPIView):
    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponse:
        renderer: Any = request.accepted_renderer
        with _generating:
            return HttpResponse(_rendered(renderer.__class__), content_type=renderer.media_type)


@csrf_exempt
@login_not_required
@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")
