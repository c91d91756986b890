"""The page that confirms deleting films, tags or genres, one or many."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from survey.admin.base import ReachesTheModels


class SaysWhatIsLost(ReachesTheModels):
    delete_confirmation_template = delete_selected_confirmation_template = "admin/survey/delete.html"

    def losses(self, rows: QuerySet[Any]) -> dict[str, int]:
        raise NotImplementedError

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        names, _counts, forbidden, protected = super().get_deleted_objects(objs, request)
        # Django gives a list of one, or a query for any number.
        ids = objs.values("pk") if isinstance(objs, QuerySet) else [row.pk for row in objs]
        return names, self.losses(self.model._default_manager.filter(pk__in=ids)), forbidden, protected
