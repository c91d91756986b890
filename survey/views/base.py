"""What every page needs from a request. A value in the address that means nothing gets the default."""

from collections.abc import Collection
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from survey.models import User

PAGE_SIZE = 20


class RaterRequest(HttpRequest):
    """A request that has passed LoginRequiredMiddleware."""

    user: User


def choice(request: HttpRequest, name: str, allowed: Collection[str], default: str = "") -> str:
    value = request.GET.get(name, "")
    return value if value in allowed else default


def page_of(request: HttpRequest, things: Any, size: int = PAGE_SIZE, name: str = "page") -> Page:
    return Paginator(things, size).get_page(request.GET.get(name))
