from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from survey.models.catalogue.films import TITLE_LENGTH, YEARS
from survey.services.catalogue import adding
from survey.services.catalogue.facts import Facts
from survey.templatetags.stars import WORDS
from survey.views.base import RaterRequest, refusal_on

SMALL_WORDS = {"a", "an", "and", "at", "for", "in", "of", "on", "or", "the", "to"}


class FilmForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=TITLE_LENGTH)
    year = forms.IntegerField(label=_("Year"), required=False, min_value=YEARS[0], max_value=YEARS[-1])
    stars = forms.IntegerField(required=False, min_value=0, max_value=max(WORDS))
    star_words = WORDS.items()

    @classmethod
    def for_search(cls, query: str) -> "FilmForm":
        """People search in lower case, and the title will be on the film's page."""
        title, year = adding.title_and_year(query[:TITLE_LENGTH])
        if title.islower() and adding.named(title).title:
            first, *rest = title.split()
            words = (word if word in SMALL_WORDS else word.capitalize() for word in rest)
            title = " ".join([first.capitalize(), *words])
        return cls(initial={"title": title, "year": year})

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors and not given["year"] and adding.named(given["title"]).title:
            self.add_error(None, _("Give the year too, since films share titles."))
        return given


@never_cache
def add_film(request: RaterRequest) -> HttpResponse:
    form = (
        FilmForm(request.POST) if request.method == "POST" else FilmForm.for_search(request.GET.get("q", ""))
    )
    if form.is_valid():
        title, year, stars = (form.cleaned_data[name] for name in ("title", "year", "stars"))
        with refusal_on(form, None):
            return add_and_show(request, adding.named(title, year), stars)
    return render(request, "catalogue/add_film.html", {"form": form})


def add_and_show(request: RaterRequest, film: Facts, stars: float | None) -> HttpResponse:
    item, is_new = adding.add_film(request.user, film, stars)
    # Of a private film, the page does not volunteer that another member has it.
    news = _("You added %(film)s.") if is_new or item.private else _("%(film)s was already here.")
    rated = _(" You gave it %(stars)g★.") if stars else ""
    messages.success(request, f"{news}{rated}" % {"film": item, "stars": stars})
    return redirect("film", item.pk)
