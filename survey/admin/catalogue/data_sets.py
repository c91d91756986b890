"""The pages that upload a data set, preview it and report on its import."""

from typing import Any, cast

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from recommender.errors import InputError
from recommender.readers.datasets.download import CROWD, DATA_SETS
from survey.admin.base import SiteDataAdmin
from survey.models import Job, User
from survey.services.catalogue.data_sets import uploads

COUNTS = {
    "films": _("New films"),
    "films_matched": _("Films already here"),
    "film_tags": _("Genres and tags put on films"),
    "raters": _("New raters"),
    "ratings": _("New or changed ratings"),
    "taggings": _("Tags by raters"),
    "shelf_notes": _("Tags hidden as shelf notes"),
}


class UploadForm(forms.Form):
    films = forms.IntegerField(min_value=1, required=False)
    raters = forms.IntegerField(min_value=1, required=False)


class ImportsDataSets(SiteDataAdmin):
    def get_urls(self) -> list[Any]:
        return [
            self.route("upload/", self.upload_view, "upload", "add", "change"),
            self.route("upload/<int:job_id>/", self.import_view, "import", "add", "change"),
            *super().get_urls(),
        ]

    def upload_view(self, request: HttpRequest) -> HttpResponse:
        user, form, error = cast(User, request.user), UploadForm(request.POST), ""
        if request.method == "POST":
            try:
                if "starter" in request.POST:
                    job = uploads.start_starter(user)
                elif "download" in request.POST:
                    job = uploads.start_download(user, preview_first=True)
                elif form.is_valid():
                    job = uploads.start(user, request.FILES.getlist("files"), **form.cleaned_data)
                else:
                    raise InputError(_("The number of films or raters must be a whole number, 1 or more."))
                return redirect(self.address("import", job.pk))
            except InputError as refusal:
                error = str(refusal)
        return self.own_page(
            request,
            "upload",
            _("Upload a data set"),
            error=error,
            megabytes=uploads.MOST_MEGABYTES,
            most_files=uploads.MOST_FILES,
            crowd=DATA_SETS[CROWD],
            recent=[(job, _status_words(job)) for job in uploads.visible_to(user)[:10]],
        )

    def import_view(self, request: HttpRequest, job_id: int) -> HttpResponse:
        job = get_object_or_404(uploads.visible_to(cast(User, request.user)), pk=job_id)
        if "discard" in request.POST:
            uploads.discard(job)
            return redirect(self.address("upload"))
        if "confirm" in request.POST:
            uploads.confirm(job, update=request.POST["confirm"] == "update")
            return redirect(request.path)
        planned, done = job.result.get("counts") or {}, job.result.get("report", {})
        updated = (job.kind == uploads.PREVIEW and job.result.get("if_updated")) or {}
        return self.own_page(
            request,
            "import",
            _status_words(job),
            job=job,
            counts=[
                (label, planned.get(name), updated.get(name), done.get(name))
                for name, label in COUNTS.items()
                if name in planned or name in done
            ],
            in_doubt=bool(updated),
            can_confirm=not job.is_pending and not done and uploads.has_files(job),
        )


def _status_words(job: Job) -> Any:
    if job.status == Job.Status.FAILED:
        return _("Could not be read") if job.kind == uploads.PREVIEW else _("The import stopped")
    if job.kind == uploads.IMPORT:
        return _("Importing") if job.is_pending else _("Imported")
    if job.is_pending:
        return _("Being read")
    return _("Ready to import") if uploads.has_files(job) else _("Expired")
