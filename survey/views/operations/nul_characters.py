"""PostgreSQL takes no NUL in text, so a page reads each as a space. The API's fields refuse them instead."""

from typing import Any

from django.http import QueryDict
from django.utils.deprecation import MiddlewareMixin


class NulsToSpaces(MiddlewareMixin):
    """Stands after the checks that decide whether a form may be read."""

    def process_view(self, request: Any, *view: Any) -> None:
        if not request.path_info.startswith("/api/"):
            request.GET, request.POST = _without_nuls(request.GET), _without_nuls(request.POST)


def _without_nuls(fields: QueryDict) -> QueryDict:
    cleaned = QueryDict(mutable=True)
    for name, values in fields.lists():
        cleaned.setlist(name, [value.replace("\0", " ") for value in values])
    return cleaned
