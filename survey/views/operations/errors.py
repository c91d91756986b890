import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from survey.services.operations.outages import is_outage

RETRY_SECONDS = 10


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while handling the exception, wherever it arose: middleware queries too."""
    if not is_outage(sys.exception()):
        return defaults.server_error(request)
    # Rendered without the request, whose user would be another query.
    return HttpResponse(render_to_string("503.html"), status=503, headers={"Retry-After": RETRY_SECONDS})
