from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from recommender.dataset import fold_tag
from survey.models import Credit
from survey.services.catalogue import browse, credited, tag_insights
from survey.views.base import RaterRequest, choice, page_of
from survey.views.catalogue.browsing import cards


@never_cache
def person(request: RaterRequest) -> HttpResponse:
    """A director's or actor's films. Someone known only from other members' private films does not exist."""
    if not (found := credited.named(request.user, request.GET.get("name", ""))):
        return render(request, "catalogue/no_person.html", status=404)
    role = choice(request, "role", Credit.Role.values) if found.directed and found.acted else ""
    order = choice(request, "order", browse.ORDERS, "popular")
    page = page_of(request, browse.find(request.user, person=found.name, role=role, order=order))
    tag = fold_tag(found.name)
    context = {
        **cards(request.user, page),
        "person": found,
        "record": tag_insights.record(request.user, credited.films_of(found.name, role)),
        "tag": tag if browse.tagged(request.user, tag)[0] else "",
        "page": page,
        "role": role,
        "order": order,
    }
    return render(request, "catalogue/person.html", context)
