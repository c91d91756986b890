"""The pieces that pages are made of. With `posters` and `stars`, a new page needs no CSS of its own."""

from html import escape
from typing import Any

from django import template
from django.core.paginator import Page
from django.template import RequestContext
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from recommender.algorithm import Source
from survey.models import Item
from survey.services.catalogue.paging import CursorPaginator
from survey.services.engine.reasons import REST, Reason
from survey.templatetags.links import tag_link

register = template.Library()

MOST_CHIPS_FOR, MOST_CHIPS_AGAINST = 5, 2
BAR = 50  # the longest bar, in its drawing's units
UNSPECIFIC = (Source.BASELINE, REST)


@register.inclusion_tag("parts/film_card.html", takes_context=True)
def film_card(
    context: RequestContext, item: Item, value: float | None = None, saved: set[int] | None = None
) -> dict[str, Any]:
    """One <li> of a <ul class="film-grid">, with the reader's stars and, given `saved`, a bookmark."""
    return {"item": item, "value": value, "saved": saved, "seen": context.get("seen")}


@register.simple_tag
def chip(tag: str, tone: str = "") -> SafeString:
    """Tones: positive, negative, learned (from similar raters); or several, with spaces."""
    return format_html('<span class="chip {}">{}</span>', tone, tag)


@register.simple_tag
def because(reasons: list[Reason]) -> str:
    """One line: the two liked films that count most for a pick, or else its strongest tag, or any reason."""
    in_favour = [reason for reason in reasons if reason.value > 0 and reason.source not in UNSPECIFIC]
    films = [format_html("<b>{}</b>", reason.liked) for reason in in_favour if reason.liked]
    if len(films) > 1:
        return format_html(_("Because you liked {first} and {second}"), first=films[0], second=films[1])
    if films:
        return format_html(_("Because you liked {film}"), film=films[0])
    top = min(in_favour, key=lambda reason: (reason.contrary, not reason.tag), default=None)
    if top and top is in_favour[0]:
        return _("Top reason: %(reason)s") % {"reason": top.text}
    return top.text if top else ""


@register.simple_tag
def reason_chips(reasons: list[Reason]) -> SafeString:
    """Links to the tags that count most for a film, then to those that count most against it."""
    tagged = [reason for reason in reasons if reason.tag]
    in_favour = [
        (reason.tag, "positive learned" if reason.source == Source.LEARNED_TAG else "positive", "")
        for reason in tagged
        if reason.value > 0 and not reason.contrary
    ]
    against = [(reason.tag, "negative", "− ") for reason in reversed(tagged) if reason.value < 0]
    shown: dict[str, tuple[str, str]] = {}
    for tag, tone, sign in in_favour[:MOST_CHIPS_FOR] + against[:MOST_CHIPS_AGAINST]:
        shown.setdefault(str(tag), (tone, sign))
    return mark_safe(" ".join(tag_link(tag, f"chip {tone}", sign) for tag, (tone, sign) in shown.items()))


@register.simple_tag
def reason_rows(reasons: list[Reason]) -> SafeString:
    """Table rows with diverging bars. A template loop over a page's 200 would cost more than scoring."""
    sizes = [0 if reason.source == Source.BASELINE else abs(reason.value) for reason in reasons]
    scale = BAR / (max(sizes, default=0) or 1)
    rows = (
        (
            escape(reason.text),
            *(
                ("negative", -width)
                if reason.value < 0 and reason.source != Source.BASELINE
                else ("positive", width)
            ),
            signed(reason.value),
        )
        for reason, width in zip(reasons, (round(size * scale) for size in sizes), strict=True)
    )
    bar = f'<svg viewBox="-{BAR} 0 {2 * BAR} 10" aria-hidden="true"><path d="M0 0h{{}}v10H0z"/></svg>'
    row = '<tr><td>{}</td><td class="{}">' + bar + "{}</td></tr>"
    return mark_safe("".join(row.format(*cells) for cells in rows))


@register.filter
def signed(value: float) -> str:
    return f"{value:+.3f}".replace("-", "−")


@register.simple_tag(takes_context=True)
def nav_link(context: RequestContext, name: str, label: str, icon: bool = False) -> SafeString:
    """The icon is the symbol in static/icons.svg that has the page's name."""
    url = reverse(name)
    current = "page" if context.request.path.startswith(url) else "false"
    drawing = '<svg aria-hidden="true"><use href="{}#{}"/></svg>'
    picture = format_html(drawing, static("icons.svg"), name) if icon else ""
    return format_html('<a href="{}" aria-current="{}">{}{}</a>', url, current, picture, label)


@register.inclusion_tag("parts/pager.html", takes_context=True)
def pager(context: RequestContext, page: Page, name: str = "page", anchor: str = "") -> dict[str, Any]:
    """Links that set the parameter `name` and keep the rest of the address."""
    query = context.request.GET.copy()

    def link(number: int) -> str:
        pages = page.paginator
        query[name] = pages.cursor(number, page.number) if isinstance(pages, CursorPaginator) else str(number)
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
