"""Designing a study, running it and reading its results. For superusers only."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import connection
from django.db.models import Count, Q, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from recommender.errors import InputError
from survey.admin.base import SeenByAdminsAlone
from survey.admin.studies.form import StudyForm
from survey.models import Participant, Study
from survey.services.studies import design, estimates, export, results
from survey.views.base import page_of, refusal_as_message

WELCOME = ("name", "consent", "creates_accounts")
DESIGN = ("design", "algorithms", "minimum_ratings", "list_length", "questions")
FILMS = ("subset", "most_rated", "genres", "chosen_films")
FILMS_A_PAGE = 200
BUTTONS = {
    "open": (design.open_study, _("The study is open.")),
    "close": (design.close, _("The study is closed. Those who have joined can still finish.")),
    "renew": (design.renew_link, _("There is a new join link. Earlier ones no longer work; invitations do.")),
    "revoke": (design.revoke_link, _("The join link no longer works.")),
}


@admin.register(Study)
class StudyAdmin(SeenByAdminsAlone):
    list_display = ["overview_link", "is_open", "joined", "finished", "design"]
    list_display_links = None
    autocomplete_fields = ["genres", "chosen_films"]
    actions = None

    class Media:
        css = {"all": ["css/admin-study.css"]}
        js = ["js/admin-study.js"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        done = Count("participants", filter=Q(participants__finished__isnull=False))
        return Study.objects.annotate(people=Count("participants"), done=done).order_by("-pk")

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Study | None:
        study = super().get_object(request, object_id, from_field)
        # Locked until the edit commits, so that nobody joins a design that is being changed.
        is_edit = request.method == "POST" and connection.in_atomic_block
        return design.locked(study) if study and is_edit else study

    def get_fieldsets(self, request: HttpRequest, obj: Study | None = None) -> Any:
        if obj and obj.first_joined:
            note = _("Someone has joined, so the design, the films and the questions can no longer change.")
            overview = format_html('<a href="{}">{}</a>', self.address("overview", obj.pk), _("See them."))
            return [(None, {"fields": WELCOME, "description": format_html("{} {}", note, overview)})]
        return [
            (None, {"fields": WELCOME}),
            (_("Design"), {"fields": DESIGN}),
            (_("Films"), {"fields": FILMS, "description": _("They are fixed when the study opens.")}),
        ]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = forms.ModelForm if obj and obj.first_joined else StudyForm
        return super().get_form(request, obj, change, **kwargs | {"form": form})

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        design.fix_films(form.instance)
        if form.instance.is_open and "algorithms" in form.changed_data:
            design.close(form.instance)
            messages.warning(
                request, _("The study is closed. Open it again, which tries its new algorithms.")
            )

    def response_post_save_add(self, request: HttpRequest, obj: Study) -> Any:
        return redirect("admin:survey_study_overview", obj.pk)

    response_post_save_change = response_post_save_add

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        people = Participant.objects.filter(study__in=objs).count()
        counts = {_("studies"): len(objs), _("participants’ consents, lists and answers"): people}
        return [str(study) for study in objs], counts, set(), []

    @admin.display(description=_("study"), ordering="name")
    def overview_link(self, study: Study) -> str:
        return format_html('<a href="{}">{}</a>', self.address("overview", study.pk), study)

    @admin.display(description=_("joined"), ordering="people")
    def joined(self, study: Any) -> int:
        return study.people

    @admin.display(description=_("finished"), ordering="done")
    def finished(self, study: Any) -> int:
        return study.done

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("<int:study_id>/overview/", self.overview, "overview", "change"),
            *super().get_urls(),
        ]

    def overview(self, request: HttpRequest, study_id: int) -> Any:
        study = get_object_or_404(Study, pk=study_id)
        if request.method == "POST":
            with refusal_as_message(request):
                return self._press(request, study, request.POST.get("do", ""))
            return redirect(request.path)
        return self._show(request, study)

    def _press(self, request: HttpRequest, study: Study, button: str) -> HttpResponseBase:
        if button == "export":
            return FileResponse(export.archive(study), as_attachment=True, filename=f"study-{study.pk}.zip")
        if button not in BUTTONS:
            raise InputError(str(_("Press one of the buttons.")))
        change, news = BUTTONS[button]
        change(study)
        self.log_change(request, study, str(news))
        messages.success(request, news)
        return redirect(request.path)

    def _show(self, request: HttpRequest, study: Study) -> HttpResponse:
        films = study.films.select_related("item").order_by("pk")
        context = {
            "study": study,
            "films": page_of(request, films, FILMS_A_PAGE),
            "link": design.join_link(study),
            "join_path": design.join_path(study),
            "results": results.summarise(study),
            "fewest": estimates.FEWEST,
        }
        return self.own_page(request, "overview", study.name, **context)
