"""Addresses of one film's pages. A list needs four for each film, and `reverse` is slow."""

from functools import lru_cache

from django import template
from django.urls import get_script_prefix, reverse

from survey.models import Item

register = template.Library()


@register.filter
def film_url(item: Item, name: str = "film") -> str:
    return _reversed(name, item.pk, get_script_prefix())


@lru_cache(maxsize=16384)
def _reversed(name: str, item_id: int, prefix: str) -> str:
    return reverse(name, args=[item_id])
