"""What every page needs from a request, and where it shows a service's refusal."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from recommender.errors import InputError
from survey.models import Item, User
from survey.services.catalogue.paging import CursorPaginator, Sorted
from survey.services.people.throttle import TooManyTries

PAGE_SIZE = 20


class RaterRequest(HttpRequest):
    """A request that has passed LoginRequiredMiddleware."""

    user: User


def choice(request: HttpRequest, name: str, allowed: Collection[str], default: str = "") -> str:
    """A value in the address that means nothing gets the default."""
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


def film_or_404(user: User, item_id: int) -> Item:
    """The film of that id, or the one that it was merged into, unless it is private to other members."""
    return get_object_or_404(Item.objects.visible_to(user).known_as(item_id))


@contextmanager
def refusal_as_message(request: HttpRequest) -> Iterator[None]:
    """A service's refusal ends the block, and the next page shows it."""
    try:
        yield
    except InputError as refusal:
        messages.error(request, str(refusal))


@contextmanager
def as_form_error() -> Iterator[None]:
    """In a `clean` method: a service's refusal becomes the form's error."""
    try:
        yield
    except InputError as error:
        code = "throttled" if isinstance(error, TooManyTries) else "invalid"
        raise ValidationError(str(error), code) from None


@contextmanager
def refusal_on(form: BaseForm, field: str | None) -> Iterator[None]:
    """A service's refusal ends the block, and stands beside that field."""
    try:
        with as_form_error():
            yield
    except ValidationError as error:
        form.add_error(field, error)
