"""Wikidata's matches for a search, on a page of their own so that the site's own results never wait."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from survey.services.catalogue.facts import Facts
from survey.services.catalogue.lookups import offers, switch
from survey.services.people.throttle import TooManyTries
from survey.templatetags.stars import WORDS
from survey.views.base import RaterRequest, refusal_as_message
from survey.views.catalogue.adding import add_and_show
from survey.views.catalogue.browsing import typed_query

SALT = "tagrec offer"


@never_cache
def look_up(request: RaterRequest) -> HttpResponse:
    if request.method == "POST":
        return _add(request)
    query = typed_query(request)
    context: dict[str, Any] = {"query": query, "is_on": switch.is_on(), "star_words": WORDS.items()}
    if query and context["is_on"]:
        try:
            matches = offers.search(request.user, query)
        except (offers.Unanswered, TooManyTries) as reason:
            context["trouble"] = str(reason)
        else:
            # Each form carries its film's facts, so that adding it waits for nobody.
            context["offers"] = [(film, signing.dumps(asdict(film), salt=SALT)) for film in matches.new]
            context["known"] = matches.known
    return render(request, "catalogue/look_up.html", context)


def _add(request: RaterRequest) -> HttpResponse:
    try:
        film = Facts(**signing.loads(request.POST.get("film", ""), salt=SALT))
        stars = float(request.POST.get("stars") or 0)
    except (signing.BadSignature, ValueError):
        messages.error(
            request, _("Nothing was added, since the form was damaged. Search for the film again.")
        )
    else:
        with refusal_as_message(request):
            return add_and_show(request, film, stars)
    return redirect("survey")
