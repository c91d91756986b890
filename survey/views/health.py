from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from survey.models import SiteState


@never_cache
@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    """Healthy means that the database answers: the site works without its workers."""
    try:
        SiteState.objects.exists()
    except Error:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})
