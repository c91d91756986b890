from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from recommender import registry
from survey.services import browse
from survey.services.recommendations import Recommendations
from survey.views.base import RaterRequest, choice, page_of

PAPERS_MODELS = ("enriched", "initial", "weighted-tags")


@never_cache
def recommendations(request: RaterRequest) -> HttpResponse:
    ranked = Recommendations(request.user, choice(request, "algorithm", registry.ALGORITHMS))
    page = page_of(request, ranked)
    in_view = {ranked.state.default_algorithm, *PAPERS_MODELS, ranked.algorithm}
    # Plain values, because a template would call the classes.
    algorithms = [(name, kind.label, kind.summary) for name, kind in registry.ALGORITHMS.items()]
    algorithms.sort(key=lambda entry: entry[0] != ranked.state.default_algorithm)
    context = {
        "page": page,
        "algorithms": [entry for entry in algorithms if entry[0] in in_view],
        "other_algorithms": [entry for entry in algorithms if entry[0] not in in_view],
        "algorithm": ranked.algorithm,
        "summary": ranked.model_type.summary,
        "rated": request.user.ratings.exists() or request.user.taggings.exists(),
        "has_films": bool(page) or browse.films().exists(),
    }
    return render(request, "survey/recommendations.html", context)
