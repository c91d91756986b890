from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from recommender.dataset import fold_tag
from survey.models.catalogue.films import TAG_LENGTH
from survey.services.catalogue import browse, tag_insights
from survey.templatetags.steering import LEAN_NAMES, NEWS
from survey.views.base import RaterRequest, choice, page_of
from survey.views.catalogue.browsing import cards


@never_cache
def tag(request: RaterRequest) -> HttpResponse:
    """One tag or genre. A hidden tag, or someone else's private one, looks like one that does not exist."""
    name = fold_tag(request.GET.get("name", ""))[: TAG_LENGTH + 1]
    order = choice(request, "order", browse.ORDERS, "popular")
    listed, tagged = browse.tagged(request.user, name, order)
    page = page_of(request, listed)
    if not page:
        return render(request, "catalogue/no_tag.html", status=404)
    context = {
        **cards(request.user, page),
        **tag_insights.describe(request.user, name, tagged),
        "page": page,
        "order": order,
        "leans": LEAN_NAMES.items(),
        "news": request.session.pop(NEWS, None),
    }
    return render(request, "catalogue/tag.html", context)
