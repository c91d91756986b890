from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from survey.services.engine import status


@never_cache
@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    """503 only without the database: the site works without its workers, and no restart mends a build."""
    try:
        is_failing = status.builds_fail()
    except Error:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "the models cannot be rebuilt" if is_failing else "ok"})
