"""What the admins of films, tags and genres share: saving, and saying what a deletion takes with it."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from survey.admin.base import SiteDataAdmin
from survey.models import Tagging
from survey.services import catalogue
from survey.services.catalogue import losses


class CatalogueAdmin(SiteDataAdmin):
    delete_confirmation_template = delete_selected_confirmation_template = "admin/survey/delete.html"

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        catalogue.save(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        catalogue.delete(queryset)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django gives a list of one, or a query for any number.
        ids = objs.values("pk") if isinstance(objs, QuerySet) else [row.pk for row in objs]
        rows = self.model._default_manager.filter(pk__in=ids)
        forbidden = {Tagging._meta.verbose_name} if losses.are_forbidden(rows, request.user) else set()
        return [str(row) for row in objs], losses.of(rows), forbidden, []
