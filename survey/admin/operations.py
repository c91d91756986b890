from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from survey.admin.base import SeenByAdminsAlone, render_page
from survey.models import Job
from survey.templatetags.dashboard import job_name


@admin.register(Job)
class JobAdmin(SeenByAdminsAlone):
    list_display = ["name", "status", "owner", "created", "error"]
    list_filter = ["status", "kind"]
    list_select_related = ["owner"]

    @admin.display(description=_("job"), ordering="kind")
    def name(self, job: Job) -> str:
        return job_name(job)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_add_permission

    @method_decorator(require_safe)
    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (job := self.get_object(request, object_id)) is None:
            raise Http404
        return render_page(request, "engine/job", job_name(job), job=job)
