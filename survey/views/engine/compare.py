from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from recommender import registry
from survey.services.catalogue import browse
from survey.services.engine import comparison
from survey.views.base import RaterRequest
from survey.views.studies.steps import outside_studies


@never_cache
@outside_studies
def compare(request: RaterRequest) -> HttpResponse:
    columns = comparison.side_by_side(request.user, request.GET.getlist("algorithm"))
    chosen = [column.algorithm for column in columns]
    has_picks = any(column.rows for column in columns)
    context = {
        "columns": columns,
        "slots": list(zip(comparison.LETTERS, [*chosen, ""], strict=False)),
        "algorithms": [(name, kind.label) for name, kind in registry.ALGORITHMS.items()],
        "shared": len({row.pick.item.pk for column in columns for row in column.rows if row.elsewhere}),
        "length": comparison.LENGTH,
        "rated": request.user.ratings.exists() or request.user.taggings.exists(),
        "has_seen": request.user.seen.exists(),
        "has_films": has_picks or browse.films().exists(),
    }
    return render(request, "engine/compare.html", context)
