"""The watchlist button. static/js/watchlist.js enhances it."""

from collections.abc import Container

from django import template
from django.template import RequestContext
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from survey.models import Item
from survey.templatetags.links import film_url

register = template.Library()


@register.simple_tag(takes_context=True)
def watch_button(context: RequestContext, item: Item, saved: bool | Container[int] = False) -> SafeString:
    """`saved` is what `watchlist.saved_ids` gave, or whether this film is on the list."""
    is_saved = bool(saved) and (saved is True or (isinstance(saved, Container) and item.pk in saved))
    return format_html(
        '<form class="watch" method="post" action="{}" data-item="{}">'
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '<input type="hidden" name="next" value="{}">'
        '<button name="saved" value="{}" aria-pressed="{}" aria-label="{}" title="{}">'
        "<span>{}</span></button></form>",
        film_url(item, "watch"),
        item.pk,
        context["csrf_token"],
        context.request.get_full_path(),
        *(("", "true") if is_saved else ("1", "false")),
        _("Watchlist: %(film)s") % {"film": item},
        *[_("Watchlist")] * 2,
    )
