from django.http import HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from recommender.dataset import fold_tag
from recommender.errors import InputError
from recommender.steering import ADVENTURE_SPREADS, Lean
from survey.models import Item, User
from survey.services.ratings import steering
from survey.templatetags.steering import NEWS, STOP_NAMES
from survey.views.base import RaterRequest, page_of, way_back

News = dict[str, object]  # "text", and perhaps "undo": the fields of a form that takes it back


@never_cache
def steer(request: RaterRequest) -> HttpResponse:
    """Everything that the reader steers. Every steering form on any page posts here, and goes back."""
    if request.method != "POST":
        return render(
            request, "ratings/steering.html", {"page": page_of(request, steering.dismissals(request.user))}
        )
    try:
        request.session[NEWS] = _change(request.user, request.POST)
    except InputError as refusal:
        request.session[NEWS] = {"text": str(refusal), "refused": True}
    return HttpResponseRedirect(way_back(request, "steering"))


def _change(user: User, form: QueryDict) -> News:
    if "dismiss" in form:
        item = _film(user, form.get("dismiss", ""))
        steering.dismiss(user, item)
        return {"text": _("%(film)s is set aside.") % {"film": item.title}, "undo": {"restore": item.pk}}
    if "restore" in form:
        item = _film(user, form.get("restore", ""))
        steering.restore(user, item)
        return {
            "text": _("%(film)s can be recommended again.") % {"film": item.title},
            "undo": {"dismiss": item.pk},
        }
    if "adventure" in form:
        stop = {str(stop): stop for stop in ADVENTURE_SPREADS}.get(form.get("adventure", ""))
        if stop is None:
            raise InputError(_("Choose one of the five stops."))
        steering.set_adventure(user, stop)
        return {"text": _("Your lists are now: %(stop)s.") % {"stop": STOP_NAMES[stop].lower()}}
    return _change_tag(user, fold_tag(form.get("tag", "")), form.get("lean", ""))


def _change_tag(user: User, tag: str, lean: str) -> News:
    before = steering.lean_of(user, tag) or ""
    if lean:
        steering.steer_tag(user, tag, lean)
    else:
        steering.release_tag(user, tag)
    words = {
        Lean.MORE: _("You will see more of “%(tag)s”."),
        Lean.LESS: _("You will see less of “%(tag)s”."),
        Lean.NEVER: _("Films tagged “%(tag)s” will not be recommended."),
        "": _("You no longer steer “%(tag)s”."),
    }
    return {"text": words[lean] % {"tag": tag}, "undo": {"tag": tag, "lean": before}}


def _film(user: User, number: str) -> Item:
    try:
        return Item.objects.visible_to(user).known_as(int(number)).get()
    except (ValueError, Item.DoesNotExist):
        raise InputError(_("That film has been removed.")) from None
