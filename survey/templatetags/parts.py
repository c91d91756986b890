"""The pieces that pages are made of. With `posters` and `stars`, a new page needs no CSS of its own."""

from collections.abc import Sequence
from typing import Any

from django import template
from django.core.paginator import Page
from django.template import RequestContext
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from recommender.algorithm import Source
from survey.models import Item
from survey.services.reasons import Reason

register = template.Library()

MOST_CHIPS_FOR, MOST_CHIPS_AGAINST = 5, 2


@register.inclusion_tag("parts/film_card.html", takes_context=True)
def film_card(context: RequestContext, item: Item, value: float | None = None) -> dict[str, Any]:
    """One <li> of a <ul class="film-grid">, with the reader's stars."""
    return {"item": item, "value": value}


@register.simple_tag
def chip(tag: str, tone: str = "") -> SafeString:
    """Tones: positive, negative, learned (from similar raters); or several, with spaces."""
    return format_html('<span class="chip {}">{}</span>', tone, tag)


@register.simple_tag
def chips(tags: Sequence[str], tone: str = "", learned: Sequence[str] = ()) -> SafeString:
    new = set(learned)
    return format_html_join(
        " ", "{}", ([chip(tag, f"{tone} learned" if tag in new else tone)] for tag in tags)
    )


@register.simple_tag
def reason_chips(reasons: list[Reason]) -> SafeString:
    """The tags that count most for a film, then those that count most against it."""
    tagged = [reason for reason in reasons if reason.tag]
    in_favour = [
        chip(str(reason.tag), "positive learned" if reason.source == Source.LEARNED_TAG else "positive")
        for reason in tagged
        if reason.value > 0
    ]
    against = [chip(f"− {reason.tag}", "negative") for reason in reversed(tagged) if reason.value < 0]
    return format_html_join(
        " ", "{}", zip(dict.fromkeys(in_favour[:MOST_CHIPS_FOR] + against[:MOST_CHIPS_AGAINST]))
    )


@register.simple_tag
def reason_rows(reasons: list[Reason]) -> SafeString:
    """Table rows. A template loop over a page's two hundred would cost more than the scoring."""
    rows = (
        (reason.text, "negative" if reason.value < 0 else "positive", signed(reason.value))
        for reason in reasons
    )
    return format_html_join("", '<tr><td>{}</td><td class="{}">{}</td></tr>', rows)


@register.filter
def signed(value: float) -> str:
    return f"{value:+.3f}".replace("-", "−")


@register.simple_tag(takes_context=True)
def nav_link(context: RequestContext, name: str, label: str) -> SafeString:
    url = reverse(name)
    current = "page" if context.request.path.startswith(url) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)


@register.inclusion_tag("parts/pager.html", takes_context=True)
def pager(context: RequestContext, page: Page, name: str = "page", anchor: str = "") -> dict[str, Any]:
    """Links that set the parameter `name` and keep the rest of the address."""
    query = context.request.GET.copy()

    def link(number: int) -> str:
        query[name] = str(number)
        return f"?{query.urlencode()}" + (f"#{anchor}" if anchor else "")

    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1)
    return {
        "page": page,
        "links": [(number, link(number) if isinstance(number, int) else "") for number in numbers],
        "previous": page.has_previous() and link(page.number - 1),
        "next": page.has_next() and link(page.number + 1),
    }


@register.simple_block_tag
def empty_state(content: SafeString, title: str) -> SafeString:
    """Wraps the words, and perhaps the button, that say what to do next."""
    return format_html('<div class="empty"><h2>{}</h2>{}</div>', title, content)
