"""The reader's own films: those rated, and those to watch."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item
from survey.services import watchlist
from survey.views.base import RaterRequest, way_back
from survey.views.films import survey as my_ratings
from survey.views.films import survey as my_watchlist


def watch(request: RaterRequest, item_id: int) -> HttpResponse:
    """The watchlist button without JavaScript."""
    item = get_object_or_404(Item, pk=item_id)
    if request.POST.get("saved"):
        try:
            watchlist.add(request.user, item)
            messages.success(request, _("%(film)s is on your watchlist.") % {"film": item})
        except InputError as refusal:
            messages.error(request, str(refusal))
    elif "saved" in request.POST:  # a GET arrives after logging in again
        watchlist.remove(request.user, item)
        messages.success(request, _("%(film)s is off your watchlist.") % {"film": item})
    return HttpResponseRedirect(f"{way_back(request, 'watchlist')}#film-{item.pk}")
