from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from recommender.errors import InputError
from survey.models import Genre, Item
from survey.services import browse, ratings
from survey.views.base import RaterRequest, choice, page_of, way_back

ENOUGH_RATINGS = 10  # for a list worth opening the site on


def home(request: RaterRequest) -> HttpResponse:
    return redirect("recommendations" if request.user.ratings.count() >= ENOUGH_RATINGS else "survey")


@never_cache
def survey(request: RaterRequest) -> HttpResponse:
    genres = {genre.tag: genre for genre in Genre.objects.all()}
    genre = genres.get(request.GET.get("genre", ""))
    query = request.GET.get("q", "").replace("\0", " ").strip()
    order = choice(request, "order", browse.ORDERS, "popular")
    page = page_of(request, browse.films(query=query, genre=genre, order=order))
    stars = ratings.stars_by_item(request.user, [item.pk for item in page])
    context = {
        "page": page,
        "films": [(item, stars.get(item.pk)) for item in page],
        "genres": genres.values(),
        "genre": genre,
        "query": query,
        "order": order,
        "has_films": bool(page) or browse.films().exists(),
    }
    return render(request, "survey/films.html", context)


def rate(request: RaterRequest, item_id: int) -> HttpResponse:
    """The stars without JavaScript. No stars means clear the rating."""
    item = get_object_or_404(Item, pk=item_id)
    if request.method == "POST":  # a GET arrives after logging in again
        try:
            _save(request, item, request.POST["stars"])
        except (InputError, KeyError, ValueError):
            messages.error(request, _("Not saved: stars run from 0.5 to 5, in halves."))
    back = way_back(request, "survey")
    return HttpResponseRedirect(f"{back}#film-{item.pk}")


def _save(request: RaterRequest, item: Item, stars: str) -> None:
    if stars:
        rating = ratings.rate(request.user, item, float(stars))
        news = _("You gave %(film)s %(stars)g★.") % {"film": item, "stars": rating.stars}
    else:
        ratings.clear(request.user, item)
        news = _("You cleared your rating of %(film)s.") % {"film": item}
    messages.success(request, news)
