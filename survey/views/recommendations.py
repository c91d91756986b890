from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from recommender import registry
from survey.services import browse
from survey.services.recommendations import Recommendations
from survey.views.base import RaterRequest, choice, page_of


@never_cache
def recommendations(request: RaterRequest) -> HttpResponse:
    ranked = Recommendations(request.user, choice(request, "algorithm", registry.ALGORITHMS))
    page = page_of(request, ranked)
    context = {
        "page": page,
        # Plain values, because a template would call the classes.
        "algorithms": [(name, kind.label, kind.summary) for name, kind in registry.ALGORITHMS.items()],
        "algorithm": ranked.algorithm,
        "summary": ranked.model_type.summary,
        "rated": request.user.ratings.count(),
        "has_films": bool(page) or browse.films().exists(),
    }
    return render(request, "survey/recommendations.html", context)
