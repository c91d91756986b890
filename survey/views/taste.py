from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from survey.services import browse, tag_meanings, taste
from survey.views.base import RaterRequest, choice, page_of

ROWS = 8


@never_cache
def my_model(request: RaterRequest) -> HttpResponse:
    support = int(choice(request, "support", [*map(str, taste.SUPPORTS)], str(taste.SUPPORTS[0])))
    model = taste.describe(request.user, support)
    rated = sum(model[side]["films"] for side in taste.SIDES)
    tagged = tag_meanings.describe(request.user)
    context = {
        "meanings": page_of(request, tagged["tag_meanings"], ROWS, "meanings"),
        "tag_profile": page_of(request, tagged["tag_profile"], ROWS, "tag_profile"),
        "support": support,
        "supports": taste.SUPPORTS,
        "sides": [_paged(request, side, model[side]) for side in taste.SIDES],
        "rated": rated,
        "has_films": bool(rated) or browse.films().exists(),
    }
    return render(request, "survey/model.html", context)


def _paged(request: RaterRequest, side: taste.Side, lists: taste.TasteClass) -> dict[str, Any]:
    """Each list turns its pages on its own, under a parameter such as `positive_patterns`."""
    pages = {
        name: page_of(request, lists[name], ROWS, f"{side}_{name}")
        for name in ("patterns", "neighbours", "enriched_patterns")
    }
    return {**lists, **pages, "name": side}
