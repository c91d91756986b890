from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db import models
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from recommender.errors import InputError
from recommender.lookalikes import Likeness
from survey.admin.data_sets import ImportsDataSets
from survey.admin.film_form import ItemForm
from survey.admin.merging import SUGGESTIONS_PER_PAGE, Merges
from survey.models import GenredItem, Item, Rating, Tag, TaggedItem, Tagging
from survey.models.ratings import is_public
from survey.services import browse, catalogue, tmdb
from survey.services.catalogue import suggestions

REASONS = {
    Likeness.SAME_ID: _("Same TMDB id"),
    Likeness.SAME_TITLE: _("Same title and year"),
    Likeness.OTHER_TITLE: _("Another title is the same"),
    Likeness.NEAR_YEAR: _("Same title; the year is missing or one apart"),
    Likeness.NEAR_TITLE: _("Same year; the title is one letter apart"),
    Likeness.IDS_DIFFER: _("Same title and year, but other ids: these may be two films"),
}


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


@admin.register(Item)
class ItemAdmin(Merges, ImportsDataSets):
    form = ItemForm
    fieldsets = [
        (None, {"fields": ["title", "year", "chosen_genres", "chosen_tags", "retired"]}),
        (_("Elsewhere"), {"fields": ["other_titles", "imdb_number", "tmdb_id", "page_url"]}),
        (_("Poster"), {"fields": ["current_poster", "upload", "remove_upload", "image_url"]}),
    ]
    formfield_overrides = {models.URLField: {"assume_scheme": "https"}}
    list_display = ["title", "year", "imdb_id", "rating_count", "retired"]
    list_filter = ["retired", UntaggedFilter, "genres"]
    show_facets = admin.ShowFacets.NEVER
    search_fields = ["search_text"]
    ordering = ["sort_title", "id"]
    dependants = ((Tagging, "item"),)
    readonly_fields = ["current_poster"]
    actions = ["retire", "restore", "merge", "fetch_posters"]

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
        form.save_labels(form.instance)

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
        try:
            catalogue.check_deletable(objs)
        except InputError as refusal:
            return [], {}, set(), [str(refusal)]
        return super().get_deleted_objects(objs, request)

    def get_urls(self) -> list[Any]:
        return [self.route("duplicates/", self.duplicates, "suggestions", "merge"), *super().get_urls()]

    def duplicates(self, request: HttpRequest) -> HttpResponse:
        page = Paginator(suggestions.duplicate_films(), SUGGESTIONS_PER_PAGE).get_page(
            request.GET.get("page")
        )
        films = Item.objects.in_bulk([pk for _why, *pair in page for pk in pair])
        pairs = [(REASONS[why], [films[pk] for pk in pair if pk in films]) for why, *pair in page]
        return self.own_page(request, "duplicates", _("Possible duplicates"), page=page, pairs=pairs)

    def merge_choices(self) -> QuerySet[Item]:
        films = Item.objects.annotate(rated=suggestions.count_of(Rating, "item"))
        return films.prefetch_related("genres").order_by("retired", "-rated", "pk")

    def merge_rows(self, keep: Item, others: list[Item]) -> None:
        catalogue.merge_films(keep, others)
