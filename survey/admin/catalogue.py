import re
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import AutocompleteSelectMultiple
from django.db import models
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from recommender.dataset import fold_tag
from recommender.errors import InputError
from survey.admin.base import ReachesTheModels
from survey.admin.posters import PosterForm
from survey.models import Genre, Item, Rating, Tag, Tagging
from survey.services import browse, tmdb


class ImdbField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        found = re.fullmatch(r"(?:.*\btt)?0*([1-9][0-9]{0,11})(?:[/?].*)?", text, re.IGNORECASE)
        if not found:
            raise forms.ValidationError(_("Give an id such as tt0133093, or the film's IMDb address."))
        return int(found[1])

    def prepare_value(self, value: Any) -> Any:
        return f"tt{value:07d}" if isinstance(value, int) else value


def _autocomplete(name: str, choices: QuerySet[Any], label: Any) -> forms.ModelMultipleChoiceField:
    field: Any = Item._meta.get_field(name)
    widget = AutocompleteSelectMultiple(field, admin.site)
    return forms.ModelMultipleChoiceField(choices, required=False, label=label, widget=widget)


class ItemForm(PosterForm):
    imdb_number = ImdbField(label=_("IMDb id"), required=False)
    # The admin will not edit a many-to-many field that has a model of its own under that field's name.
    chosen_genres = _autocomplete("genres", Genre.objects.all(), _("Genres"))
    chosen_tags = _autocomplete("tags", Tag.objects.all(), _("Tags"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial = dict(self.initial) | {
                "chosen_genres": self.instance.genres.all(),
                "chosen_tags": self.instance.tags.all(),
            }


@admin.register(Item)
class ItemAdmin(ReachesTheModels):
    form = ItemForm
    fieldsets = [
        (None, {"fields": ["title", "year", "chosen_genres", "chosen_tags", "retired"]}),
        (_("Elsewhere"), {"fields": ["other_titles", "imdb_number", "tmdb_id", "page_url"]}),
        (_("Poster"), {"fields": ["current_poster", "upload", "remove_upload", "image_url"]}),
    ]
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}
    list_display = ["title", "year", "imdb_id", "rating_count", "retired"]
    list_filter = ["retired", "genres"]
    search_fields = ["search_text"]
    ordering = ["sort_title", "id"]
    dependants = ((Rating, "item"), (Tagging, "item"))
    readonly_fields = ["current_poster"]
    actions = ["fetch_posters"]

    @admin.display(description=_("Now"))
    def current_poster(self, item: Item) -> str:
        image = '<img src="{}" alt="{}" height="180" referrerpolicy="no-referrer">'
        return format_html(image, item.poster_url, item) if item.poster_url else str(_("A drawn card"))

    @admin.action(description=_("Fill missing posters and keywords from TMDB"), permissions=["change"])
    def fetch_posters(self, request: HttpRequest, queryset: QuerySet[Item]) -> None:
        try:
            tmdb.start(list(queryset.values_list("pk", flat=True)))
        except InputError as error:
            self.message_user(request, str(error), messages.ERROR)
        else:
            self.message_user(request, _("TMDB is being asked in the background."))

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Item], search_term: str) -> Any:
        return browse.matching(queryset, search_term), False

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        form.save_poster(form.instance)
        form.instance.genres.set(form.cleaned_data["chosen_genres"])
        form.instance.tags.set(form.cleaned_data["chosen_tags"])


class LabelAdmin(ReachesTheModels):
    list_display = ["name", "films"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).annotate(films=Count("items")).order_by("name")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        return super().get_search_results(request, queryset, fold_tag(search_term))

    @admin.display(description=_("films"), ordering="films")
    def films(self, label: Any) -> int:
        return label.films


@admin.register(Genre)
class GenreAdmin(LabelAdmin):
    search_fields = ["tag"]
