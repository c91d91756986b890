from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from recommender import registry
from survey.admin.base import render_page
from survey.admin.engine.forms import EvaluationForm, ParametersForm, PreviewForm
from survey.models import Job
from survey.services.engine import algorithm_choice
from survey.services.engine.recommendations import Recommendations
from survey.services.operations import jobs
from survey.views.base import RaterRequest, refusal_on

PREVIEWED = 20
# The report brings its own styles. The sandbox gives it no scripts, forms or cookies.
REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'; sandbox"
)


def for_superusers(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def checked(request: RaterRequest, **arguments: Any) -> Any:
        if not request.user.is_superuser:
            raise PermissionDenied
        return view(request, **arguments)

    return admin.site.admin_view(checked)


def _show(job: Job) -> HttpResponse:
    return redirect("admin:survey_job_change", job.pk)


@for_superusers
@require_POST
def start_once(request: RaterRequest, kind: str) -> HttpResponse:
    """A second click joins the job that is still waiting."""
    waiting = Job.objects.filter(kind=kind, status=Job.Status.QUEUED).first()
    return _show(waiting or jobs.start(kind, request.user))


@for_superusers
@require_POST
def retry(request: RaterRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id)
    jobs.retry(job)
    return _show(job)


@for_superusers
def algorithm(request: RaterRequest) -> HttpResponse:
    default, parameters = algorithm_choice.default(), algorithm_choice.parameters()
    name = request.GET.get("name", default)
    if name not in registry.ALGORITHMS:
        raise Http404
    posted = request.POST if request.method == "POST" else None
    form = ParametersForm(name, posted, initial=parameters.get(name))
    if form.is_valid():
        choice = {"parameters": form.cleaned_data, "make_default": "make_default" in request.POST}
        return _show(jobs.start("choose_algorithm", request.user, {"algorithm": name, **choice}))
    return render_page(
        request,
        "engine/algorithm",
        _("Algorithm"),
        form=form,
        name=name,
        names=list(registry.ALGORITHMS),
        summary=registry.find(name).summary,
        default=default,
        parameters=parameters,
    )


@for_superusers
@require_safe
def preview(request: RaterRequest) -> HttpResponse:
    form, picks = PreviewForm(request.GET or None), None
    if form.is_valid():
        with refusal_on(form, "algorithm"):
            picks = Recommendations(form.cleaned_data["username"], form.cleaned_data["algorithm"])[:PREVIEWED]
    return render_page(request, "engine/preview", _("Preview someone's list"), form=form, picks=picks)


@for_superusers
def evaluate(request: RaterRequest) -> HttpResponse:
    default = algorithm_choice.default()
    posted = request.POST if request.method == "POST" else None
    form = EvaluationForm(posted, initial={"algorithms": [default, "enriched", "ease", "popular"]})
    if form.is_valid():
        baseline = default if default in form.cleaned_data["algorithms"] else ""
        return _show(jobs.start("evaluate", request.user, form.cleaned_data | {"baseline": baseline}))
    earlier = Job.objects.filter(kind="evaluate")[:10]
    return render_page(request, "engine/evaluate", _("Evaluate on this site's data"), form=form, jobs=earlier)


def _file_of(job_id: int, kind: str, **options: Any) -> FileResponse:
    """The kind matters: other jobs' files are people's uploads."""
    job = get_object_or_404(Job, pk=job_id, kind=kind, status=Job.Status.DONE)
    try:
        return FileResponse(job.upload.open("rb"), filename=job.upload_name, **options)
    except (FileNotFoundError, ValueError):
        raise Http404 from None


@for_superusers
@require_safe
def report(request: RaterRequest, job_id: int) -> FileResponse:
    return _file_of(job_id, "evaluate", headers={"Content-Security-Policy": REPORT_POLICY})


@for_superusers
@require_safe
def download(request: RaterRequest, job_id: int) -> FileResponse:
    return _file_of(job_id, "export_data", as_attachment=True)
