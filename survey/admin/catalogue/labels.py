"""What the genre and tag admins share, and the genre admin."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Case, QuerySet, When
from django.db.models.functions import Length
from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext_lazy as _

from recommender.dataset import fold_tag
from survey.admin.catalogue.base import CatalogueAdmin
from survey.models import Genre
from survey.services import catalogue
from survey.services.catalogue.suggestions import count_of
from survey.services.ratings.own_tags import checked
from survey.views.base import as_form_error

MOST_SUGGESTED = 20


class LabelForm(forms.ModelForm):
    def clean_name(self) -> str:
        with as_form_error():
            checked(self.cleaned_data["name"])
        return self.cleaned_data["name"]


class LabelAdmin(CatalogueAdmin):
    form = LabelForm
    list_display = ["name", "films"]

    def get_urls(self) -> list[Any]:
        return [self.route("names/", self.names, "names", "view"), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        films = count_of(self.model.items.through, str(self.opts.model_name))
        return super().get_queryset(request).annotate(films=films)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        return super().get_search_results(request, queryset, fold_tag(search_term))

    @admin.display(description=_("films"), ordering="films")
    def films(self, label: Any) -> int:
        return label.films

    def suggestible(self) -> QuerySet[Any]:
        return self.model.objects.all()

    def names(self, request: HttpRequest) -> JsonResponse:
        """For a film's autocomplete: those that start with the text first, then the shortest."""
        key, typed = self.search_fields[0], fold_tag(request.GET.get("term", ""))
        starts = Case(When(**{f"{key}__startswith": typed}, then=0), default=1)
        found = self.suggestible().filter(**{f"{key}__contains": typed}).order_by(starts, Length(key), key)
        names = found.values_list("name", flat=True)[:MOST_SUGGESTED]
        return JsonResponse({"results": [{"id": name, "text": name} for name in names]})


@admin.register(Genre)
class GenreAdmin(LabelAdmin):
    search_fields = ["tag"]

    def save_model(self, request: HttpRequest, obj: Genre, form: Any, change: bool) -> None:
        if change:
            catalogue.rename_genre(obj, obj.name)
        else:
            super().save_model(request, obj, form, change)
