"""The steps of setting up that follow the admin's account. Each acts at once, so none can be half done."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from recommender.readers.datasets.download import CROWD, DATA_SETS
from survey.models import Invitation, Item, Job, User
from survey.services.catalogue.data_sets import first_films, uploads
from survey.services.catalogue.lookups import switch
from survey.services.operations import jobs
from survey.views.base import RaterRequest, refusal_on
from survey.views.people.inviting import InviteForm

View = Callable[[RaterRequest], HttpResponse]


class FilmsForm(forms.Form):
    films = forms.ChoiceField(choices=[(name, name) for name in ("bundled", "movielens")])
    agree = forms.BooleanField(label=_("My site will keep to these terms"), required=False)

    def clean_agree(self) -> bool:
        if self.cleaned_data.get("films") == "movielens" and not self.cleaned_data["agree"]:
            raise forms.ValidationError(_("Tick this to take MovieLens, or choose the bundled films alone."))
        return self.cleaned_data["agree"]


class LookupsForm(forms.Form):
    lookups = forms.ChoiceField(
        choices=[(name, name) for name in ("on", "off")], error_messages={"required": _("Choose yes or no.")}
    )
    contact = forms.CharField(
        label=_("Your email or web address"),
        required=False,
        help_text=_("Wikimedia asks for a way to reach a site’s owner. It is sent with every request."),
    )


def for_admins(view: View) -> View:
    @never_cache
    @wraps(view)
    def guarded(request: RaterRequest) -> HttpResponse:
        if not request.user.is_superuser:
            raise PermissionDenied
        return view(request)

    return guarded


@for_admins
def films(request: RaterRequest) -> HttpResponse:
    chosen = {"films": "movielens", "agree": True} if first_films.movielens_job() else {}
    form = FilmsForm(_sent(request), initial=chosen)
    if form.is_valid():
        first_films.choose(request.user, with_movielens=form.cleaned_data["films"] == "movielens")
        return redirect("setup-lookups")
    context = {"form": form, "terms": DATA_SETS[CROWD].terms, "has_films": Item.objects.exists()}
    return render(request, "setup/films.html", context | {"step": 2})


@for_admins
def lookups(request: RaterRequest) -> HttpResponse:
    contact = switch.contact()
    initial = {"lookups": "on" if contact else "", "contact": contact or request.user.email}
    form = LookupsForm(_sent(request), initial=initial)
    if form.is_valid():
        with refusal_on(form, "contact"):
            if form.cleaned_data["lookups"] == "on":
                switch.turn_on(form.cleaned_data["contact"])
            else:
                switch.turn_off()
            return redirect("setup-people")
    return render(request, "setup/lookups.html", {"form": form, "step": 3})


@for_admins
def people(request: RaterRequest) -> HttpResponse:
    form = InviteForm(_sent(request), request.FILES or None)
    if form.is_valid():
        return render(request, "setup/links.html", form.invite(request.user) | {"step": 4})
    return render(request, "setup/people.html", form.page_context() | {"step": 4})


@for_admins
def ready(request: RaterRequest) -> HttpResponse:
    """Only this step shows progress, since a page reloads when its job ends and would lose what was typed."""
    bundled, movielens = first_films.bundled_job(), first_films.movielens_job()
    failed = [job for job in (bundled, movielens) if job and job.status == Job.Status.FAILED]
    if request.method == "POST":
        act = uploads.discard if "discard" in request.POST else jobs.retry
        for job in failed:
            if str(job.pk) == request.POST.get("job"):
                act(job)
        return redirect("setup-ready")
    context = {
        "bundled": bundled,
        "movielens": movielens,
        "download": DATA_SETS[CROWD].url,
        "film_count": Item.objects.visible_to(request.user).count(),
        "looks_up": switch.is_on(),
        "members": User.objects.filter(source=None).count() - 1,
        "invited": Invitation.objects.usable().count(),
    }
    return render(request, "setup/ready.html", context | {"step": 5})


def _sent(request: RaterRequest) -> Any:
    return request.POST if request.method == "POST" else None
