"""A film's poster. The card is drawn from the title and year alone, so it is the same on every site."""

from functools import lru_cache
from random import Random

from django import template
from django.conf import settings
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from survey.models import Item
from survey.models.catalogue.films import TMDB_NOTICE
from survey.services.catalogue import tmdb
from survey.templatetags.poster_art import COMPOSITIONS
from survey.templatetags.poster_lettering import FACES, title_size

register = template.Library()

PALETTES = 18  # in static/css/poster.css
LONGEST_TITLE = 76


@register.simple_tag
def poster(item: Item) -> SafeString:
    """Decoration: the title must also stand beside it as text. An image covers the card once it loads."""
    return _poster(item.title, item.year, item.poster_url)


@register.simple_tag
def title_card(words: str) -> SafeString:
    return _poster(str(words), None, "")


@register.inclusion_tag("catalogue/tmdb_credit.html")
def tmdb_credit() -> dict[str, object]:
    """The notice that TMDB requires. Scripts add posters to a page, so it shows while any film has one."""
    return {"notice": TMDB_NOTICE if tmdb.is_shown() else "", "logo": settings.TMDB_LOGO}


@lru_cache(maxsize=4096)
def _poster(title: str, year: int | None, image_url: str) -> SafeString:
    dice = Random(f"{title} {year}")
    if len(title) > LONGEST_TITLE:
        title = title[:LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
    palette, face = dice.randrange(PALETTES), dice.choice(list(FACES))
    if face == "caps" and title_size(title, face) < 10:
        face = "serif"
    mirrored = " mirrored" if dice.random() < 0.5 else ""
    image = '<img src="{}" alt="" loading="lazy" referrerpolicy="no-referrer">'
    return format_html(
        '<div class="poster palette-{} face-{} size-{}{}" aria-hidden="true">'
        '<svg viewBox="0 0 100 100">{}</svg><b>{}</b><i>{}</i>{}</div>',
        *(palette, face, title_size(title, face), mirrored),
        mark_safe("".join(dice.choice(COMPOSITIONS)(dice))),
        *(title, year or ""),
        format_html(image, image_url) if image_url else "",
    )
