from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from recommender.dataset import fold_tag
from survey.models.catalogue.films import TAG_LENGTH
from survey.services.catalogue import browse, tag_insights
from survey.services.ratings import steering
from survey.templatetags.steering import LEAN_NAMES, NEWS
from survey.views.base import RaterRequest, choice, page_of
from survey.views.catalogue.browsing import cards


@never_cache
def tag(request: RaterRequest) -> HttpResponse:
    """One tag or genre. A hidden tag, or someone else's private one, looks like one that does not exist."""
    name = fold_tag(request.GET.get("name", "").replace("\0", " "))[: TAG_LENGTH + 1]
    order = choice(request, "order", browse.ORDERS, "popular")
    listed, tagged = browse.tagged(request.user, name, order)
    page = page_of(request, listed)
    if not page:
        return render(request, "catalogue/no_tag.html", status=404)
    is_public = not tag_insights.is_private(request.user, name)
    context = {
        **cards(request.user, page),
        "name": name,
        "page": page,
        "order": order,
        "is_public": is_public,
        "related": tag_insights.related(name) if is_public else [],
        "record": tag_insights.record(request.user, tagged),
        "leans": LEAN_NAMES.items(),
        "lean": steering.steered_tags(request.user).filter(tag=name).values_list("lean", flat=True).first(),
        "news": request.session.pop(NEWS, None),
    }
    return render(request, "catalogue/tag.html", context)
