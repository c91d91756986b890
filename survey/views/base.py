"""What every page needs from a request. A value in the address that means nothing gets the default."""

from collections.abc import Collection
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from survey.models import User
from survey.services.catalogue.paging import CursorPaginator, Sorted

PAGE_SIZE = 20


class RaterRequest(HttpRequest):
    """A request that has passed LoginRequiredMiddleware."""

    user: User


def choice(request: HttpRequest, name: str, allowed: Collection[str], default: str = "") -> str:
    value = request.GET.get(name, "")
    return value if value in allowed else default


def way_back(request: HttpRequest, otherwise: str) -> str:
    """The page of this site that a form names as `next`, or else the named one."""
    back = request.POST.get("next", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return back if is_ours else reverse(otherwise)


def page_of(request: HttpRequest, things: Any, size: int = PAGE_SIZE, name: str = "page") -> Page:
    paginator = CursorPaginator if isinstance(things, Sorted) else Paginator
    return paginator(things, size).get_page(request.GET.get(name))
