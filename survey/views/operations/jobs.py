from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache

from survey.models import Job
from survey.templatetags.jobs import job_state
from survey.views.base import RaterRequest


@never_cache
def status(request: RaterRequest, job_id: int) -> JsonResponse:
    """What parts/job_progress.html polls."""
    visible = Job.objects.all() if request.user.is_superuser else request.user.jobs.all()
    return JsonResponse(job_state(get_object_or_404(visible, pk=job_id)))
