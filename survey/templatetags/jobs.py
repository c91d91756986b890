from typing import Any

from django import template
from django.utils.translation import gettext as _

from survey.models import Job
from survey.services.engine import status

register = template.Library()


@register.simple_tag
def job_state(job: Job) -> dict[str, Any]:
    running = job.status == Job.Status.RUNNING
    return {
        "status": job.status,
        "pending": job.is_pending,
        "step": job.step if running and job.step else job.get_status_display(),
        "percent": job.percent if running else 0,
        "warning": _("No worker is running. This will carry on once the site's owner starts one.")
        if job.is_pending and not status.has_worker()
        else "",
    }
