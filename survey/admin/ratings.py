from datetime import date
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from survey.admin.base import SiteDataAdmin
from survey.models import Item, Rating
from survey.services.catalogue import member_films, search
from survey.services.catalogue.film_sets import EVERYONE
from survey.services.people import accounts
from survey.services.ratings import saving
from survey.templatetags.dates import keep_day

FILMS_SEARCHED = 10  # a word such as "the" would otherwise match half of all ratings


class NewestFirst(ChangeList):
    """Pages by id, so that no page counts the table or skips rows."""

    def get_results(self, request: HttpRequest) -> None:
        size = self.list_per_page
        # Ids alone come from an index, with no joins.
        ids = list(self.queryset.order_by("-pk").values_list("pk", flat=True)[: size + 1])
        self.result_list = (
            Rating.objects.filter(pk__in=ids[:size]).select_related("item", "user").order_by("-pk")
        )
        self.result_count = len(ids[:size])
        self.older = self.get_query_string({"id__lt": ids[size - 1]}) if ids[size:] else ""
        self.newest = self.get_query_string(remove=["id__lt"]) if self.params.pop("id__lt", None) else ""
        self.full_result_count = None
        self.show_admin_actions = True
        self.show_full_result_count = self.can_show_all = self.multi_page = False


@admin.register(Rating)
class RatingAdmin(SiteDataAdmin):
    list_display = ["item", "user", "stars", "when"]
    autocomplete_fields = ["user", "item"]
    search_fields = ["user__username"]
    search_help_text = _("A username, or words of a title: the ten best-matching films are searched.")
    sortable_by = ()
    show_facets = admin.ShowFacets.NEVER

    @admin.display(description=_("when"))
    def when(self, rating: Rating) -> date | None:
        return keep_day(rating.when)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return NewestFirst

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["user", "item"] if obj else []

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Rating], search_term: str) -> Any:
        if not search_term:
            return queryset, False
        if user := accounts.named(search_term.strip()):
            return queryset.filter(user=user), False
        films = search.Ranked(Item.objects.all(), search.matches(search_term, EVERYONE))[:FILMS_SEARCHED]
        return queryset.filter(item__in=films), False

    def save_model(self, request: HttpRequest, obj: Rating, form: Any, change: bool) -> None:
        saving.correct(obj)
        if obj.item.private:  # whoever has rated a film has it
            member_films.release([obj.item_id])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Rating]) -> None:
        saving.delete(queryset)
