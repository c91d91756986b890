"""Steering for any page: include ratings/steering_head.html in its head, and {% steering_panel %} below."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape
from typing import Any

from django import template
from django.template import RequestContext
from django.utils.html import format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from recommender.steering import Lean
from survey.models import Genre
from survey.services.ratings import steering

register = template.Library()

NEWS = "steering_news"  # in the session: what the last change did, and how to undo it
STOP_NAMES = {
    -2: _("Very familiar"),
    -1: _("Familiar"),
    0: _("Balanced"),
    1: _("Adventurous"),
    2: _("Very adventurous"),
}
LEAN_NAMES = {Lean.MORE: _("More"), Lean.LESS: _("Less"), Lean.NEVER: _("Never")}


@register.inclusion_tag("ratings/steering_panel.html", takes_context=True)
def steering_panel(context: RequestContext, folded: bool = False) -> dict[str, Any]:
    """The reader's controls, and news of their last change. `folded` closes it on a narrow screen."""
    request: Any = context.request
    stop = steering.adventure(request.user)
    return {
        "back": request.get_full_path(),
        "folded": folded,
        "stops": STOP_NAMES.items(),
        "stop": stop,
        "stop_name": STOP_NAMES[stop],
        "tags": [
            (own.tag, own.lean, LEAN_NAMES[Lean(own.lean)]) for own in steering.steered_tags(request.user)
        ],
        "genres": Genre.objects.values_list("tag", flat=True),
        "dismissed": steering.dismissals(request.user).count(),
        "news": request.session.pop(NEWS, None),
    }


@register.simple_tag
def lean_buttons() -> SafeString:
    return _lean_buttons(get_language())


@lru_cache(maxsize=16)
def _lean_buttons(language: str) -> SafeString:
    return format_html_join("", '<button name="lean" value="{}">{}</button>', LEAN_NAMES.items())


@register.simple_tag
def tag_options(tags: Iterable[str]) -> SafeString:
    """A page has 300, and `format_html` takes ten times as long."""
    return mark_safe("".join(f"<option>{escape(tag)}</option>" for tag in tags))
