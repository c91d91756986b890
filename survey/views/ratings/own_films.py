"""The reader's own films: those rated, those only seen, and those to watch."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from survey.services.catalogue import browse
from survey.services.ratings import seen, watchlist
from survey.views.base import RaterRequest, choice, film_or_404, page_of, refusal_as_message, way_back
from survey.views.catalogue.browsing import cards, typed_query
from survey.views.catalogue.runtimes import longest_runtime

FIRST_DESCENDING = ("date", "stars", "year")


@never_cache
def my_ratings(request: RaterRequest) -> HttpResponse:
    context = _listed(request, request.user.ratings.all(), _("Date"), _("Stars"))
    context["has_ratings"] = bool(context["page"]) or request.user.ratings.exists()
    context["seen"] = seen.marked_ids(request.user, (rating.item_id for rating in context["page"]))
    context["has_seen"] = seen.entries(request.user).exists()
    return render(request, "ratings/my_ratings.html", context)


@never_cache
def my_watchlist(request: RaterRequest) -> HttpResponse:
    entries, longest = watchlist.entries(request.user), longest_runtime(request)
    context = _as_cards(request, browse.of_runtime(entries, None, longest), entries)
    return render(request, "ratings/watchlist.html", context | {"runtime_to": longest})


@never_cache
def my_seen_films(request: RaterRequest) -> HttpResponse:
    entries = seen.entries(request.user)
    return render(request, "ratings/seen.html", _as_cards(request, entries, entries))


def _as_cards(request: RaterRequest, wanted: QuerySet[Any], entries: QuerySet[Any]) -> dict[str, Any]:
    context = _listed(request, wanted, _("Added"))
    context |= cards(request.user, (entry.item for entry in context["page"]))
    context["has_entries"] = bool(context["page"]) or entries.exists()
    return context


def _listed(request: RaterRequest, rows: QuerySet[Any], date: str, stars: str = "") -> dict[str, Any]:
    """A searched and sorted page of them. `date` and `stars` are the names of those orders."""
    labels = {"date": date, "stars": stars, "title": _("Title"), "year": _("Year")}
    labels = {name: label for name, label in labels.items() if label}
    order = choice(request, "order", [*labels, *(f"-{name}" for name in labels)], "-date")
    query = typed_query(request)
    sorts = []
    for name, label in labels.items():
        is_current = order.lstrip("-") == name
        descending = order == name if is_current else name in FIRST_DESCENDING
        sorts.append((label, f"-{name}" if descending else name, is_current))
    page = page_of(request, browse.sorted_own_films(request.user, rows, query, order))
    return {"page": page, "query": query, "order": order, "sorts": sorts}


def watch(request: RaterRequest, item_id: int) -> HttpResponse:
    """The watchlist button without JavaScript."""
    item = film_or_404(request.user, item_id)
    if request.POST.get("saved"):
        with refusal_as_message(request):
            watchlist.add(request.user, item)
            messages.success(request, _("%(film)s is on your watchlist.") % {"film": item})
    elif "saved" in request.POST:  # a GET arrives after logging in again
        watchlist.remove(request.user, item)
        messages.success(request, _("%(film)s is off your watchlist.") % {"film": item})
    return HttpResponseRedirect(f"{way_back(request, 'watchlist')}#film-{item.pk}")
