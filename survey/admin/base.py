from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse


def render_page(request: HttpRequest, template: str, title: Any, **context: Any) -> TemplateResponse:
    context |= admin.site.each_context(request) | {"title": title}
    return TemplateResponse(request, f"admin/{template}.html", context)


class SiteAdmin(admin.ModelAdmin):
    """A model's admin that can have pages of its own."""

    show_full_result_count = False
    templates = ""  # their folder under admin/, if it is not survey/MODEL

    def route(self, pattern: str, view: Callable[..., HttpResponse], name: str, *needs: str) -> URLPattern:
        """A page for staff who hold all of these permissions on the model, such as "change"."""

        def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
            if not all(getattr(self, f"has_{need}_permission")(request) for need in needs):
                raise PermissionDenied
            return view(request, **arguments)

        return path(
            pattern, self.admin_site.admin_view(checked), name=f"survey_{self.opts.model_name}_{name}"
        )

    def address(self, name: str, *arguments: Any) -> str:
        return reverse(f"admin:survey_{self.opts.model_name}_{name}", args=arguments)

    def own_page(self, request: HttpRequest, name: str, title: Any, **context: Any) -> TemplateResponse:
        folder = self.templates or f"survey/{self.opts.model_name}"
        return render_page(request, f"{folder}/{name}", title, opts=self.opts, **context)


class ChangedByAdminsAlone(SiteAdmin):
    def has_add_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_change_permission = has_delete_permission = has_add_permission


class SeenByAdminsAlone(ChangedByAdminsAlone):
    has_module_permission = has_view_permission = ChangedByAdminsAlone.has_add_permission


class SiteDataAdmin(SiteAdmin):
    """For rows that the models learn from. A subclass saves and deletes them through a service."""

    list_per_page = 50  # drawing the rows is most of a list's time

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model._default_manager.filter(pk=obj.pk))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return [str(row) for row in objs], {self.opts.verbose_name_plural: len(objs)}, set(), []
