from typing import Any
from urllib.parse import urlsplit

from django import template
from django.conf import settings
from django.utils import timezone

from survey.services.catalogue.lookups import backlog, switch

register = template.Library()


@register.inclusion_tag("catalogue/offers.html")
def wikidata_offers(query: str) -> dict[str, Any]:
    """A link to the matches, which static/js/lookups.js replaces with them."""
    return {"query": query, "looks_up": bool(query) and switch.is_on()}


@register.inclusion_tag("admin/engine/lookups.html")
def lookups_card() -> dict[str, Any]:
    contact = switch.contact()
    return {
        "contact": contact,
        "progress": backlog.progress() if contact else None,
        "wikidata": urlsplit(settings.WIKIDATA_URL).hostname,
        "wikipedia": urlsplit(settings.WIKIPEDIA_URL).hostname,
        "now": timezone.now(),
    }
