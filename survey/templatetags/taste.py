"""Pieces of My model. Those that a page repeats are built here, where loops cost less than in a template."""

from collections.abc import Mapping, Sequence

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from survey.models import Item
from survey.services.taste import overview
from survey.services.taste.user_models import Example
from survey.templatetags.links import tag_link
from survey.templatetags.posters import poster

register = template.Library()

TAGS_IN_VIEW = 14
WIDEST_BAR = 70  # per cent of one side of the chart; the rest is for the number


@register.simple_tag
def taste_summary(taste: overview.Overview) -> SafeString:
    return mark_safe(overview.summary(taste, tag_link))


@register.simple_tag
def tag_links(tags: Sequence[str] | str, learned: Sequence[str] = ()) -> SafeString:
    """Chips that open their tags' pages. Those in `learned` are dashed."""
    names = [tags] if isinstance(tags, str) else tags
    return mark_safe(" ".join(tag_link(tag, "chip learned" if tag in learned else "chip") for tag in names))


@register.inclusion_tag("taste/tag_cloud.html")
def tag_cloud(tags: list[str], learned: bool = False) -> dict[str, object]:
    """The first tags as chips, and the rest one click away as plain words: there can be hundreds."""
    shown, rest = tags[:TAGS_IN_VIEW], tags[TAGS_IN_VIEW:]
    return {"chips": tag_links(shown, shown if learned else ()), "rest": rest, "learned": learned}


@register.simple_tag
def film_titles(examples: list[Example], films: Mapping[int, Item]) -> SafeString:
    rows = (
        (reverse("film", args=[each["item"]]), films[each["item"]].title, f"{each['stars']:g}")
        for each in examples
        if each["item"] in films
    )
    return format_html_join(" ", '<span class="example"><a href="{}">{}</a> {}★</span>', rows)


@register.simple_tag
def film_title(example: Example, films: Mapping[int, Item]) -> SafeString:
    return film_titles([example], films)


@register.simple_tag
def film_posters(examples: list[Example], films: Mapping[int, Item]) -> SafeString:
    return mark_safe("".join(poster(films[each["item"]]) for each in examples if each["item"] in films))


@register.simple_tag
def lean_bar(lean: float, widest: float) -> SafeString:
    """A lean under half a star never fills the chart, however it compares with the person's others."""
    width, number = f"{WIDEST_BAR * abs(lean) / max(widest, 0.5):.1f}", f"{lean:+.1f}".replace("-", "−")
    return format_html('<svg width="{}%" aria-hidden="true"></svg>{}', width, number)


@register.simple_tag
def steer_buttons(row: int, tag: str, steered: str) -> SafeString:
    """Pressing a pressed button stops the steering."""
    buttons = (
        ("less", "−", _("Less of %(tag)s"), steered in ("less", "never")),
        ("more", "+", _("More of %(tag)s"), steered == "more"),
    )
    return format_html_join(
        "",
        '<button id="{0}-{1}" class="{0}" name="lean" value="{2}" aria-pressed="{3}" aria-label="{4}"'
        ' title="{4}">{5}</button>',
        (
            (lean, row, "" if pressed else lean, str(pressed).lower(), label % {"tag": tag}, sign)
            for lean, sign, label, pressed in buttons
        ),
    )


@register.simple_tag
def star_columns(distribution: list[overview.StarCount]) -> SafeString:
    """The items of a histogram. Half stars have columns only for someone who gives them."""
    halves = any(count["films"] for count in distribution if count["stars"] % 1)
    tallest = max(1, *(count["films"] for count in distribution))
    return format_html_join(
        "",
        '<li><span>{}<span class="visually-hidden">★: </span></span>'
        '<svg height="{}" aria-hidden="true"></svg><b>{}</b></li>',
        (
            (f"{count['stars']:g}", 1 + round(110 * count["films"] / tallest), count["films"])
            for count in distribution
            if halves or not count["stars"] % 1
        ),
    )
