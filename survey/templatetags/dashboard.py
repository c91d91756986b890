from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.timesince import timesince
from django.utils.translation import gettext_lazy as _

from survey.models import Item, Job, User
from survey.services.catalogue import member_films
from survey.services.engine import algorithm_choice, site_figures, status
from survey.services.people import throttle

register = template.Library()

JOBS_SHOWN = 5
JOB_NAMES = {
    "rebuild": _("Rebuild"),
    "choose_algorithm": _("Change of algorithm"),
    "evaluate": _("Evaluation"),
    "export_data": _("Export"),
    "finish_erasure": _("Removing erased people from the models"),
}
PERIODS = {
    "day": (_("Ratings a day (UTC)"), "j M Y"),
    "month": (_("Ratings a month"), "M Y"),
    "year": (_("Ratings a year"), "Y"),
}
LEAST_BAR = 1.5  # per cent, so that one rating still shows


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    height: float


@register.filter
def job_name(job: Job) -> str:
    return str(JOB_NAMES.get(job.kind, job.kind.replace("_", " ").capitalize()))


@register.filter
def age(moment: datetime) -> str:
    is_recent = timezone.now() - moment < timedelta(minutes=1)
    return str(_("under a minute")) if is_recent else timesince(moment, depth=1)


@register.simple_tag
def films_awaiting_review() -> int:
    return member_films.queue().count()


@register.inclusion_tag("admin/engine/overview.html", takes_context=True)
def site_overview(context: template.Context) -> dict[str, Any]:
    """For superusers only."""
    now, algorithm = status.read(), algorithm_choice.default()
    failed = Job.objects.filter(status=Job.Status.FAILED)
    return {
        "csrf_token": context.get("csrf_token"),
        "status": now,
        "figures": now.snapshot and now.snapshot.figures,
        "undeclared_proxy": throttle.has_undeclared_proxy(context["request"]),
        "has_films": Item.objects.exists(),
        "has_people": User.objects.filter(source=None, is_superuser=False).exists(),
        "algorithm": algorithm,
        "parameters": algorithm_choice.parameters().get(algorithm, {}),
        "failed": failed[:JOBS_SHOWN],
        "failures": failed.count(),
        "jobs": Job.objects.exclude(status=Job.Status.FAILED)[:JOBS_SHOWN],
    }


@register.inclusion_tag("admin/engine/chart.html")
def ratings_chart(history: site_figures.History) -> dict[str, Any]:
    title, spelling = PERIODS[history["unit"]]
    most = max((count for _start, count in history["periods"]), default=0)
    bars = [
        Bar(
            date_format(date.fromisoformat(start), spelling),
            count,
            max(round(100 * count / most, 1), LEAST_BAR) if count else 0,
        )
        for start, count in history["periods"]
    ]
    return {"title": title, "bars": bars, "most": most, "left_out": history["left_out"]}
