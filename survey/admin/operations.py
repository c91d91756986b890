from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from survey.models import Job
from survey.templatetags.dashboard import job_name


@admin.register(Job)
class JobAdmin(admin.ModelAdmin):
    list_display = ["name", "status", "owner", "created", "error"]
    list_filter = ["status", "kind"]
    list_select_related = ["owner"]
    show_full_result_count = False

    @admin.display(description=_("job"), ordering="kind")
    def name(self, job: Job) -> str:
        return job_name(job)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return getattr(request.user, "is_superuser", False)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @method_decorator(require_safe)
    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (job := self.get_object(request, object_id)) is None:
            raise Http404
        context = self.admin_site.each_context(request) | {"title": job_name(job), "job": job}
        return render(request, "admin/engine/job.html", context)
