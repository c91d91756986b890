"""The action that asks TMDB for posters, and the page where its editor follows it."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from survey.admin.base import SiteDataAdmin
from survey.models import Item, Job
from survey.services.catalogue import tmdb
from survey.services.operations import jobs
from survey.views.base import refusal_as_message

FAILURE_SHOWN_FOR = timedelta(days=7)


class FetchesPosters(SiteDataAdmin):
    def get_urls(self) -> list[Any]:
        return [self.route("posters/<int:job_id>/", self.posters, "posters", "change"), *super().get_urls()]

    @admin.action(description=_("Fill missing posters from TMDB"), permissions=["change"])
    def fetch_posters(self, request: Any, queryset: QuerySet[Item]) -> HttpResponse | None:
        with refusal_as_message(request):
            job = tmdb.start(list(queryset.values_list("pk", flat=True)), request.user)
            return redirect(self.address("posters", job.pk))
        return None

    def posters(self, request: HttpRequest, job_id: int) -> HttpResponse:
        job = get_object_or_404(_own_jobs(request), pk=job_id)
        if request.method == "POST":
            jobs.retry(job)
            return redirect(request.path)
        summary = tmdb.summary(job.result)
        return self.own_page(request, "posters", _("Posters from TMDB"), job=job, summary=summary)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Shows their latest job, since they may have left its page before it failed."""
        latest = _own_jobs(request).filter(created__gt=timezone.now() - FAILURE_SHOWN_FOR).first()
        return super().changelist_view(request, {"poster_job": latest, **(extra_context or {})})


def _own_jobs(request: Any) -> QuerySet[Job]:
    return request.user.jobs.filter(kind=tmdb.KIND)
