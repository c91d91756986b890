"""Links to films and tags. A list needs about ten for each film, and `reverse` is slow."""

from functools import lru_cache

from django import template
from django.urls import get_script_prefix, reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from survey.models import Item

register = template.Library()


@register.filter
def film_url(item: Item, name: str = "film") -> str:
    return _reversed(get_script_prefix(), name, item.pk)


def tag_link(tag: str, classes: str, sign: str = "") -> SafeString:
    return _tag_link(_reversed(get_script_prefix(), "tag"), tag, classes, sign)


@lru_cache(maxsize=4096)
def _tag_link(page: str, tag: str, classes: str, sign: str) -> SafeString:
    return format_html(
        '<a class="{}" href="{}?{}">{}{}</a>', classes, page, urlencode({"name": tag}), sign, tag
    )


@lru_cache(maxsize=16384)
def _reversed(prefix: str, name: str, *arguments: int) -> str:
    return reverse(name, args=arguments)
