from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from recommender.errors import InputError
from survey.models import Item
from survey.models.ratings import AGREEING_PEOPLE
from survey.services import ratings, tags
from survey.views.base import RaterRequest

TAGS_IN_VIEW = 30


@never_cache
def film(request: RaterRequest, item_id: int) -> HttpResponse:
    """One film. Posting `tag` adds a tag of the reader's own, and `remove` takes one off."""
    item, error = get_object_or_404(Item, pk=item_id), ""
    if request.method == "POST":
        try:
            messages.success(request, _change_tags(request, item))
            return redirect("film", item.pk)
        except InputError as refusal:
            error = str(refusal)
    film_tags = tags.of_film(item)
    context = {
        "item": item,
        "value": ratings.stars_by_item(request.user, [item.pk]).get(item.pk),
        "genres": item.genres.all(),
        "tags": film_tags[:TAGS_IN_VIEW],
        "more_tags": film_tags[TAGS_IN_VIEW:],
        "taggings": tags.own(request.user).filter(item=item).reverse(),
        "typed": request.POST.get("tag", ""),
        "error": error,
        "longest": tags.LONGEST_TAG,
        "most": tags.MOST_PER_FILM,
        "agreeing": AGREEING_PEOPLE,
    }
    return render(request, "survey/film.html", context)


def _change_tags(request: RaterRequest, item: Item) -> str:
    if "remove" not in request.POST:
        tagging, _is_new = tags.add(request.user, item, request.POST.get("tag", ""))
        return _("You tagged this film “%(tag)s”.") % {"tag": tagging.tag}
    for tagging in tags.own(request.user).filter(item=item):
        if str(tagging.pk) == request.POST["remove"]:
            tags.remove(request.user, tagging.pk)
            return _("You removed “%(tag)s”.") % {"tag": tagging.tag}
    return _("That tag is already gone.")
