from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item
from survey.services.ratings import saving, seen
from survey.views.base import RaterRequest, film_or_404, refusal_as_message, way_back


def rate(request: RaterRequest, item_id: int) -> HttpResponse:
    """The stars and "Seen it" without JavaScript. No stars means clear the rating."""
    item = film_or_404(request.user, item_id)
    if "seen" in request.POST:
        with refusal_as_message(request):
            _mark(request, item, bool(request.POST["seen"]))
    elif request.method == "POST":  # a GET arrives after logging in again
        try:
            _save(request, item, request.POST["stars"])
        except (InputError, KeyError, ValueError):
            messages.error(request, _("Not saved: stars run from 0.5 to 5, in halves."))
    back = way_back(request, "survey")
    return HttpResponseRedirect(f"{back}#film-{item.pk}")


def _mark(request: RaterRequest, item: Item, is_seen: bool) -> None:
    if is_seen:
        seen.mark(request.user, item)
        news = _("%(film)s is now under “Seen, not rated” in your menu.")
    else:
        seen.unmark(request.user, item)
        news = _("%(film)s is no longer marked as seen.")
    messages.success(request, news % {"film": item})


def _save(request: RaterRequest, item: Item, stars: str) -> None:
    if stars:
        rating = saving.rate(request.user, item, float(stars))
        news = _("You gave %(film)s %(stars)g★.") % {"film": item, "stars": rating.stars}
    else:
        saving.clear(request.user, item)
        news = _("You cleared your rating of %(film)s.") % {"film": item}
    messages.success(request, news)
