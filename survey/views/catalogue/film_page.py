from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from recommender.algorithm import Source
from recommender.errors import InputError
from survey.models import Item, User
from survey.models.ratings import AGREEING_PEOPLE
from survey.services.catalogue import film_tags
from survey.services.engine import predictions
from survey.services.engine.reasons import REST
from survey.services.ratings import own_tags, saving, seen, watchlist
from survey.views.base import RaterRequest, film_or_404

TAGS_IN_VIEW, CAST_IN_VIEW = 20, 8
REASONS_FOR, REASONS_AGAINST = 4, 2
ENOUGH_RATINGS = 10  # below this, the page calls its prediction a rough guess


@never_cache
def film(request: RaterRequest, item_id: int) -> HttpResponse:
    """One film. Posting `tag` adds a tag of the reader's own, and `remove` takes one off."""
    item, error = film_or_404(request.user, item_id), ""
    if item.pk != item_id and request.method != "POST":  # it was merged into another
        return redirect("film", item.pk)
    if request.method == "POST":
        try:
            messages.success(request, _change_tags(request, item))
            return redirect("film", item.pk)
        except InputError as refusal:
            error = str(refusal)
    prefetch_related_objects([item], "credits")
    tags, repeats = film_tags.by_relevance(item)
    blind = bool(request.user.active_study_id)  # the default algorithm's opinion would sway a participant
    similar = [] if blind else predictions.similar(item)
    stars = saving.stars_by_item(request.user, [item.pk, *(other.pk for other in similar)])
    context = {
        **({} if blind or item.pk in stars else _forecast(request.user, item)),
        "similar": [(other, stars.get(other.pk)) for other in similar],
        "seen": seen.marked_ids(request.user, [item.pk]),
        "saved": watchlist.saved_ids(request.user, [item.pk]),
        "item": item,
        "value": stars.get(item.pk),
        "genres": item.genres.all(),
        "cast": item.cast[:CAST_IN_VIEW],
        "more_cast": item.cast[CAST_IN_VIEW:],
        "tags": tags[:TAGS_IN_VIEW],
        "more_tags": tags[TAGS_IN_VIEW:] + repeats,
        "taggings": own_tags.own(request.user).filter(item=item).reverse(),
        "typed": request.POST.get("tag", ""),
        "error": error,
        "longest": own_tags.LONGEST_TAG,
        "most": own_tags.MOST_PER_FILM,
        "agreeing": AGREEING_PEOPLE,
    }
    return render(request, "catalogue/film.html", context)


def _forecast(user: User, item: Item) -> dict[str, object]:
    """With no ratings to go on, a prediction would be everyone's average under the reader's name."""
    if not (rated := user.ratings.count()):
        return {"rated": 0}
    prediction = predictions.predict(user, item)
    telling = [reason for reason in prediction.reasons if reason.source not in (Source.BASELINE, REST)]
    return {
        "rated": rated,
        "is_rough": rated < ENOUGH_RATINGS,
        "prediction": prediction,
        "in_favour": [reason for reason in telling if reason.value > 0][:REASONS_FOR],
        "against": [reason for reason in reversed(telling) if reason.value < 0][:REASONS_AGAINST],
    }


def _change_tags(request: RaterRequest, item: Item) -> str:
    if "remove" not in request.POST:
        tagging, _is_new = own_tags.add(request.user, item, request.POST.get("tag", ""))
        return _("You tagged this film “%(tag)s”.") % {"tag": tagging.tag}
    for tagging in own_tags.own(request.user).filter(item=item):
        if str(tagging.pk) == request.POST["remove"]:
            own_tags.remove(request.user, tagging.pk)
            return _("You removed “%(tag)s”.") % {"tag": tagging.tag}
    return _("That tag is already gone.")
