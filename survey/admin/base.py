from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse


class SiteDataAdmin(admin.ModelAdmin):
    """For rows that the models learn from. A subclass saves and deletes them through a service."""

    show_full_result_count = False
    list_per_page = 50  # drawing the rows is most of a list's time
    # What goes with a deleted row, as (model, path to the row). Counted, because there may be millions.
    dependants: tuple[tuple[Any, str], ...] = ()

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
        context |= self.admin_site.each_context(request) | {"opts": self.opts, "title": title}
        return TemplateResponse(request, f"admin/survey/{self.opts.model_name}/{name}.html", context)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model._default_manager.filter(pk=obj.pk))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        counts = {self.opts.verbose_name_plural: len(objs)}
        forbidden = set()
        for model, key in self.dependants:
            if count := model.objects.filter(**{f"{key}__in": objs}).count():
                counts[model._meta.verbose_name_plural] = count
                if not request.user.has_perm(f"survey.delete_{model._meta.model_name}"):
                    forbidden.add(model._meta.verbose_name)
        return [str(row) for row in objs], counts, forbidden, []

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        return super().get_search_results(request, queryset, search_term.replace("\0", " "))
