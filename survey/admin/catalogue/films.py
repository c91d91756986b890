from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.db import models
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from recommender.errors import InputError
from survey.admin.catalogue.base import CatalogueAdmin
from survey.admin.catalogue.data_sets import ImportsDataSets
from survey.admin.catalogue.film_form import ItemForm
from survey.admin.catalogue.merging import SUGGESTIONS_PER_PAGE, Merges
from survey.admin.catalogue.review import REASONS, ReviewFilter, ReviewsFilms
from survey.admin.catalogue.tmdb import FetchesPosters
from survey.models import GenredItem, Item, Tag, TaggedItem, Tagging
from survey.models.ratings import is_public
from survey.services import catalogue
from survey.services.catalogue import browse, facts, film_editing, suggestions
from survey.services.catalogue.film_sets import EVERYONE
from survey.views.base import page_of


class UntaggedFilter(admin.SimpleListFilter):
    title = _("tags")
    parameter_name = "lacks"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("tags", _("Untagged")), ("all", _("Untagged, with no genre"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Item]) -> QuerySet[Item]:
        if self.value() not in ("tags", "all"):
            return queryset
        film = {"item": OuterRef("pk")}
        keywords = TaggedItem.objects.filter(**film).exclude(tag__status=Tag.Status.HIDDEN)
        typed = Tagging.objects.filter(**film).alias(public=is_public()).filter(public=True)
        untagged = queryset.filter(~Exists(keywords), ~Exists(typed))
        return (
            untagged.filter(~Exists(GenredItem.objects.filter(**film))) if self.value() == "all" else untagged
        )


class WithRatings(ChangeList):
    """Counts the ratings of the films on the page, and of all films only to sort by them."""

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Item]:
        if list(self.list_display).index("rated") in self.get_ordering_field_columns():
            self.root_queryset = self.root_queryset.alias(all_ratings=Count("ratings"))
        return super().get_queryset(request, exclude_parameters)

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        suggestions.count_ratings(self.result_list)


@admin.register(Item)
class ItemAdmin(Merges, ReviewsFilms, ImportsDataSets, FetchesPosters, CatalogueAdmin):
    form = ItemForm
    fieldsets = [
        (None, {"fields": ["title", "year", "chosen_genres", "chosen_tags", "retired"]}),
        (
            _("About the film"),
            {
                "fields": ["directors", "cast", "runtime", "countries", "synopsis", "synopsis_url"],
                "description": _("Once you have saved a film, no lookup fills in what you left empty."),
            },
        ),
        (
            _("Elsewhere"),
            {"fields": ["other_titles", "imdb_number", "tmdb_id", "wikidata_number", "page_url"]},
        ),
        (_("Poster"), {"fields": ["current_poster", "upload", "remove_upload", "image_url"]}),
    ]
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}
    list_display = ["title", "year", "imdb_id", "rated", "retired"]
    list_filter = [ReviewFilter, "retired", UntaggedFilter, "genres"]
    show_facets = admin.ShowFacets.NEVER
    search_fields = ["search_text"]
    ordering = ["sort_title", "id"]
    readonly_fields = ["current_poster"]
    actions = ["approve", "retire", "restore", "merge", "fetch_posters"]
    merge_rows = staticmethod(catalogue.merge_films)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return WithRatings

    @admin.display(description=_("ratings"), ordering="all_ratings")
    def rated(self, item: Any) -> int:
        return item.rated

    @admin.display(description=_("Now"))
    def current_poster(self, item: Item) -> str:
        return render_to_string("admin/survey/item/poster.html", {"item": item})

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Item], search_term: str) -> Any:
        return browse.matching(queryset, search_term, EVERYONE), False

    def save_model(self, request: HttpRequest, obj: Item, form: Any, change: bool) -> None:
        given = form.cleaned_data
        people = given["directors"].splitlines(), given["cast"].splitlines()
        film_editing.save(obj, given["chosen_genres"], given["chosen_tags"], *people)
        form.save_poster(obj)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)  # a new class for each request
        form.user = request.user
        return form

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj and not self.has_change_permission(request, obj):
            return [(None, {"fields": ["title", "year", "other_titles", "retired", "current_poster"]})]
        return super().get_fieldsets(request, obj)

    @admin.action(description=_("Retire selected films"), permissions=["change"])
    def retire(self, request: HttpRequest, queryset: QuerySet[Item]) -> None:
        count = catalogue.set_retired(queryset, True)
        self.message_user(request, ngettext("Retired %d film.", "Retired %d films.", count) % count)

    @admin.action(description=_("Restore selected films"), permissions=["change"])
    def restore(self, request: HttpRequest, queryset: QuerySet[Item]) -> None:
        count = catalogue.set_retired(queryset, False)
        self.message_user(request, ngettext("Restored %d film.", "Restored %d films.", count) % count)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        names, counts, forbidden, _protected = super().get_deleted_objects(objs, request)
        try:
            catalogue.check_deletable(objs)
        except InputError as refusal:
            return names, counts, set(), [str(refusal)]
        return names, counts, forbidden, []

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """A merged film's form leads to the survivor's. Edits sent to it are not applied."""
        if object_id.isdecimal() and self.has_view_permission(request):
            film = Item.objects.known_as(int(object_id)).first()
            if film and film.pk != int(object_id):
                self.message_user(request, _("That film has been merged into this one."), messages.WARNING)
                return redirect(self.address("change", film.pk))
        return super().change_view(request, object_id, *args, **kwargs)

    def get_urls(self) -> list[Any]:
        return [self.route("duplicates/", self.duplicates, "suggestions", "merge"), *super().get_urls()]

    def duplicates(self, request: HttpRequest) -> HttpResponse:
        page = page_of(request, suggestions.duplicate_films(), SUGGESTIONS_PER_PAGE)
        films = Item.objects.in_bulk([pk for _why, *pair in page for pk in pair])
        suggestions.count_ratings(films.values())
        pairs = [(REASONS[why], [films[pk] for pk in pair if pk in films]) for why, *pair in page]
        return self.own_page(request, "duplicates", _("Possible duplicates"), page=page, pairs=pairs)

    def before_merging(self, request: HttpRequest) -> str:
        return self.queue_address(request) if "queue" in request.GET else super().before_merging(request)

    def merge_choices(self) -> QuerySet[Item]:
        return Item.objects.prefetch_related("genres", "tags").order_by("pk")

    def chosen(self, ids: list[str]) -> list[Any]:
        suggestions.count_ratings(films := super().chosen(ids))
        return sorted(
            films, key=lambda film: (film.retired, film.awaits_review, facts.is_untitled(film), -film.rated)
        )
