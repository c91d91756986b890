from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from recommender.dataset import fold_tag
from survey.models import Genre, Item, User
from survey.models.catalogue.films import TAG_LENGTH
from survey.services.catalogue import browse, credited
from survey.services.ratings import saving, seen, watchlist
from survey.templatetags.runtimes import up_to
from survey.views.base import RaterRequest, choice, page_of
from survey.views.catalogue.adding import FilmForm
from survey.views.catalogue.runtimes import longest_runtime

PEOPLE_OFFERED = 6


@never_cache
def survey(request: RaterRequest) -> HttpResponse:
    genres = {genre.tag: genre for genre in Genre.objects.all()}
    decades = browse.decades(request.user)
    named = map(fold_tag, request.GET.getlist("tag"))
    wanted: dict[str, Any] = {
        "query": typed_query(request),
        "genre": genres.get(request.GET.get("genre", "")),
        "tags": list(dict.fromkeys(filter(None, named)))[: browse.MOST_TAGS],
        "decade": int(choice(request, "decade", [str(decade) for decade in browse.DECADES], "0")),
        "runtime_to": longest_runtime(request),
        "person": request.GET.get("person", "").strip()[:TAG_LENGTH],
        "unrated": request.GET.get("unrated") == "1",
        "order": choice(request, "order", browse.ORDERS),
    }
    page = page_of(request, browse.find(request.user, **wanted))
    context = {
        **wanted,
        **cards(request.user, page),
        "page": page,
        "people": credited.search(request.user, wanted["query"])[:PEOPLE_OFFERED] if page.number == 1 else [],
        "genres": genres.values(),
        "decades": sorted({*decades, wanted["decade"]} - {0}, reverse=True),
        "filters": _filters(request, wanted),
        "new_film": wanted["query"] and FilmForm.for_search(wanted["query"]),
        "most_tags": browse.MOST_TAGS,
        "has_films": bool(page or wanted["query"]) or browse.films().exists(),
    }
    return render(request, "catalogue/films.html", context)


def typed_query(request: RaterRequest) -> str:
    return request.GET.get("q", "").strip()


def cards(user: User, items: Iterable[Item]) -> dict[str, Any]:
    """What parts/film_grid.html needs."""
    by_id = {item.pk: item for item in items}
    stars = saving.stars_by_item(user, list(by_id))
    return {
        "films": [(item, stars.get(pk)) for pk, item in by_id.items()],
        "seen": seen.marked_ids(user, by_id),
        "saved": watchlist.saved_ids(user, by_id),
    }


def _filters(request: RaterRequest, wanted: dict[str, Any]) -> list[tuple[str, str]]:
    """The name of each filter in force, and the address without it."""

    def without(name: str, keeping: Iterable[str] = ()) -> str:
        query = request.GET.copy()
        query.setlist(name, list(keeping))
        query.setlist("page", [])
        return f"{request.path}?{query.urlencode()}"

    names = {
        "genre": wanted["genre"] and wanted["genre"].name,
        "decade": wanted["decade"] and _("%(decade)ds") % wanted,
        "runtime_to": wanted["runtime_to"] and up_to(wanted["runtime_to"]),
        "person": wanted["person"],
        "unrated": wanted["unrated"] and _("Not rated or seen"),
    }
    tags = wanted["tags"]
    return [(label, without(name)) for name, label in names.items() if label] + [
        (tag, without("tag", (other for other in tags if other != tag))) for tag in tags
    ]
