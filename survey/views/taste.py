"""My model. Each tab works out only what it shows."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from recommender.dataset import fold_tag
from survey.models import Item
from survey.services.catalogue import browse
from survey.services.engine.site import Site
from survey.services.ratings import steering
from survey.services.taste import overview, tag_meanings, user_models, weights
from survey.views.base import RaterRequest, choice, page_of
from survey.views.catalogue.browsing import typed_query

ROWS, WEIGHT_ROWS = 8, 10
TABS = {
    "taste": _("Your taste"),
    "patterns": _("Patterns"),
    "raters": _("Similar raters"),
    "enriched": _("Enriched patterns"),
    "tags": _("Your tags"),
    "weights": _("Weights"),
}
LISTS = {"patterns": "patterns", "raters": "neighbours", "enriched": "enriched_patterns"}

Context = dict[str, Any]


@never_cache
def my_model(request: RaterRequest) -> HttpResponse:
    tab = choice(request, "tab", TABS, "taste")
    support = int(choice(request, "support", [*map(str, user_models.SUPPORTS)], str(user_models.SUPPORTS[0])))
    if tab in LISTS:
        context = _sides(request, LISTS[tab], support)
    else:
        context = {"taste": _overview, "tags": _own_tags, "weights": _weights}[tab](request)
    context |= {"tab": tab, "tabs": TABS.items(), "support": support, "supports": user_models.SUPPORTS}
    context["has_films"] = not context["unrated"] or browse.films().exists()
    return render(request, f"taste/{tab}.html", context)


def _overview(request: RaterRequest) -> Context:
    taste = overview.describe(Site.current(), request.user)
    leans = [*taste["liked_tags"], *reversed(taste["disliked_tags"])]
    steered = dict(steering.steered_tags(request.user).values_list("tag", "lean"))
    return {
        "overview": taste,
        "unrated": not taste["ratings"],
        "leans": [(lean, steered.get(lean["tag"], "")) for lean in leans],
        "widest": max((abs(lean["lean"]) for lean in leans), default=0),
        "commonest": max(taste["distribution"], key=lambda count: count["films"]),
        "films": _films([taste["favourites"], *(lean["examples"] for lean in leans)]),
    }


def _sides(request: RaterRequest, name: str, support: int) -> Context:
    """Each side's list turns its pages on its own, under a parameter such as `positive_patterns`."""
    site = Site.current()
    model: Any = user_models.describe(
        site, request.user, support, enriched_patterns=name == "enriched_patterns"
    )
    sides = []
    for side in user_models.SIDES:
        page = page_of(request, model[side][name], ROWS, list_name := f"{side}_{name}")
        listed = {"list_name": list_name, "page": page, "is_cut": model[side].get(f"{name}_cut")}
        sides.append({**model[side], **listed, name: page, "name": side})
    context = {"sides": sides, "unrated": not any(side["films"] for side in sides)}
    if name == "patterns":
        context["films"] = _films(pattern["examples"] for side in sides for pattern in side["patterns"])
    return context


def _own_tags(request: RaterRequest) -> Context:
    tagged = tag_meanings.describe(Site.current(), request.user)
    return {
        "unrated": False,
        "meanings": page_of(request, tagged["tag_meanings"], ROWS, "meanings"),
        "tag_profile": page_of(request, tagged["tag_profile"], ROWS, "tag_profile"),
    }


def _weights(request: RaterRequest) -> Context:
    query = typed_query(request)
    means = page_of(request, weights.mean_weights(request.user, query), WEIGHT_ROWS, "means")
    tag = fold_tag(request.GET.get("tag", "")) or (means[0]["tag"] if means else "")
    rows = page_of(request, weights.film_weights(request.user, tag), WEIGHT_ROWS, "films")
    return {
        "unrated": not request.user.ratings.exists(),
        "query": query,
        "means": means,
        "tag": tag,
        "rows": rows,
        "films": _films([list(rows)]),
    }


def _films(lists: Iterable[list[user_models.Example]]) -> dict[int, Item]:
    return Item.objects.in_bulk({example["item"] for examples in lists for example in examples})
