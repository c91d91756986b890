"""The rating widget. static/js/stars.js enhances it."""

from functools import lru_cache

from django import template
from django.template import RequestContext
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language, gettext, ngettext
from django.utils.translation import gettext_lazy as _

from survey.models import Item
from survey.templatetags.links import film_url

register = template.Library()

WORDS = {1: _("Awful"), 2: _("Poor"), 3: _("Fair"), 4: _("Good"), 5: _("Excellent")}


@register.simple_tag(takes_context=True)
def stars(
    context: RequestContext, item: Item, value: float | None = None, halves: bool = False
) -> SafeString:
    """`halves` adds two buttons that step by half a star, so that the stars stay whole targets.

    "Seen it" is offered on a page whose context has `seen`, from `seen.marked_ids`.
    """
    marked = context.get("seen")
    controls = _controls(value or 0, get_language(), halves, None if marked is None else item.pk in marked)
    return _form(context, item, value, gettext("Your rating of %(film)s") % {"film": item}, controls)


@register.simple_tag(takes_context=True)
def seen_button(context: RequestContext, item: Item) -> SafeString:
    """For a recommended film in a place that has no room for stars."""
    return _form(context, item, None, str(item), _seen_alone(get_language()))


def _form(
    context: RequestContext, item: Item, value: float | None, label: str, controls: SafeString
) -> SafeString:
    return format_html(
        '<form class="stars" method="post" action="{}" data-item="{}" data-stars="{}">'
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<input type="hidden" name="next" value="{}">'
        '<div role="group" aria-label="{}">{}</div></form>',
        film_url(item, "rate"),
        item.pk,
        f"{value:g}" if value else "",
        context["csrf_token"],
        context.request.get_full_path(),
        label,
        controls,
    )


@lru_cache(maxsize=16)
def _seen_alone(language: str) -> SafeString:
    return render_to_string("ratings/star_controls.html", {"seen": False})


@lru_cache(maxsize=256)
def _controls(value: float, language: str, halves: bool = False, seen: bool | None = None) -> SafeString:
    """The same for every film, so a page of them renders it once or twice."""
    buttons = [
        {
            "value": number,
            "word": word,
            "name": ngettext("%(count)d star: %(word)s", "%(count)d stars: %(word)s", number)
            % {"count": number, "word": word},
            "fill": "full" if value >= number else "half" if value > number - 1 else "",
            "pressed": value == number,
        }
        for number, word in WORDS.items()
    ]
    number = gettext("%(stars)s stars") % {"stars": f"{value:g}"} if value else ""
    caption = WORDS[int(value)] if value in WORDS else number
    steps = [
        {"by": f"{by:g}", "value": f"{to:g}" if to else "", "sign": sign, "name": name, "stuck": to == value}
        for by, to, sign, name in (
            (-0.5, max(value - 0.5, min(value, 0.5)), "−", gettext("Half a star less")),
            (0.5, min(value + 0.5, 5), "+", gettext("Half a star more")),
        )
        if halves
    ]
    context = {"buttons": buttons, "caption": caption, "steps": steps, "seen": seen}
    return render_to_string("ratings/star_controls.html", context)
