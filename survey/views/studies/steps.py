"""A participant's steps: rate, look at the lists, answer, thanks."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from survey.models import Participant
from survey.services.catalogue import browse
from survey.services.ratings import steering
from survey.services.studies import lists, taking_part
from survey.views.base import RaterRequest, page_of, refusal_as_message
from survey.views.catalogue.browsing import cards, typed_query
from survey.views.studies.forms import Questionnaire

FILMS_A_PAGE = 24


def outside_studies(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For pages that recommend. Someone part-way through a study sees only the study's lists."""

    @wraps(view)
    def guarded(request: RaterRequest, **arguments: Any) -> HttpResponse:
        return redirect("study") if request.user.active_study_id else view(request, **arguments)

    return guarded


@never_cache
def step(request: RaterRequest) -> HttpResponse:
    participant = taking_part.current(request.user)
    if participant is None:
        finished = request.user.participations.select_related("study").order_by("-finished")
        return render(request, "studies/thanks.html", {"finished": finished})
    if request.method == "POST":
        with refusal_as_message(request):
            return _act(request, participant)
        return redirect("study")
    return _lists(request, participant) if participant.listed else _rate(request, participant)


def _act(request: RaterRequest, participant: Participant) -> HttpResponse:
    lists.draw(participant)
    for side, items in lists.shown(participant).items():
        for item in items:
            for name, change in (("dismiss", steering.dismiss), ("restore", steering.restore)):
                if request.POST.get(name) == (place := f"{side}-{item.pk}"):
                    change(request.user, item)
                    return redirect(f"{reverse('study')}#{place}")
    return redirect("study")


def _rate(request: RaterRequest, participant: Participant) -> HttpResponse:
    query = typed_query(request)
    page = page_of(request, browse.matching(taking_part.films(participant.study), query), FILMS_A_PAGE)
    context = {
        **cards(request.user, page),
        "saved": None,  # no bookmarks yet: saving is measured on the lists
        "study": participant.study,
        "rated": taking_part.rated(participant),
        "query": query,
        "page": page,
    }
    return render(request, "studies/rate.html", context)


def _lists(request: RaterRequest, participant: Participant) -> HttpResponse:
    shown = lists.shown(participant)
    listed = [item for items in shown.values() for item in items]
    known = cards(request.user, listed)
    stars = dict(known["films"])
    context = {
        "study": participant.study,
        "lists": [(side, [(item, stars[item]) for item in items]) for side, items in shown.items()],
        "saved": known["saved"],  # but no "Seen it": it would take the place of ratings, which are an outcome
        "dismissed": set(
            steering.dismissals(request.user).filter(item__in=listed).values_list("item", flat=True)
        ),
    }
    return render(request, "studies/lists.html", context)


@never_cache
def questions(request: RaterRequest) -> HttpResponse:
    participant = taking_part.current(request.user)
    if not (participant and participant.listed):
        return redirect("study")
    form = Questionnaire(
        participant.study, lists.shown(participant), request.POST if request.method == "POST" else None
    )
    if form.is_valid():
        given = form.cleaned_data
        taking_part.finish(participant, form.answers(), given.get("preference", ""), given["comment"])
        return redirect("study")
    return render(request, "studies/questions.html", {"study": participant.study, "form": form})
