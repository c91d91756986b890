from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from recommender import registry
from recommender.steering import Filter
from survey.models import Genre
from survey.models.catalogue.films import YEARS
from survey.services.catalogue import browse
from survey.services.engine.recommendations import Recommendations
from survey.services.ratings import watchlist
from survey.views.base import RaterRequest, choice, page_of
from survey.views.catalogue.runtimes import longest_runtime
from survey.views.studies.steps import outside_studies

PAPERS_MODELS = ("enriched", "initial", "weighted-tags")


@never_cache
@outside_studies
def recommendations(request: RaterRequest) -> HttpResponse:
    genres = dict(Genre.objects.values_list("tag", "name"))
    only = _filter(request, genres)
    ranked = Recommendations(request.user, choice(request, "algorithm", registry.ALGORITHMS), only)
    page = page_of(request, ranked)
    in_view = {ranked.site.default_algorithm, *PAPERS_MODELS, ranked.algorithm}
    # Plain values, because a template would call the classes.
    algorithms = [(name, kind.label, kind.summary) for name, kind in registry.ALGORITHMS.items()]
    algorithms.sort(key=lambda entry: entry[0] != ranked.site.default_algorithm)
    context = {
        "page": page,
        "picks": [(pick, ranked.tags_of(pick)) for pick in page],
        "saved": watchlist.saved_ids(request.user, [pick.item.pk for pick in page]),
        "genres": genres,
        "years": YEARS,
        "only": only,
        "algorithms": [entry for entry in algorithms if entry[0] in in_view],
        "other_algorithms": [entry for entry in algorithms if entry[0] not in in_view],
        "algorithm": ranked.algorithm,
        "label": ranked.model_type.label,
        "summary": ranked.model_type.summary,
        "rated": request.user.ratings.exists() or request.user.taggings.exists(),
        "seen": (),  # no seen film is recommended
        "has_seen": request.user.seen.exists(),
        "has_films": bool(page) or browse.films().exists(),
    }
    return render(request, "engine/recommendations.html", context)


def _filter(request: RaterRequest, genres: dict[str, str]) -> Filter:
    first, last = (_year(request.GET.get(name, "")) for name in ("year_from", "year_to"))
    if first and last and first > last:
        first, last = last, first
    return Filter(choice(request, "genre", genres), first, last, runtime_to=longest_runtime(request))


def _year(text: str) -> int | None:
    return int(text) if len(text) == 4 and text.isdecimal() and int(text) in YEARS else None
