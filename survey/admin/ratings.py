from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from survey.admin.base import ReachesTheModels
from survey.models import Item, Rating, User
from survey.services import browse, changes


@admin.register(Rating)
class RatingAdmin(ReachesTheModels):
    list_display = ["item", "user", "stars", "when"]
    list_select_related = ["item", "user"]
    autocomplete_fields = ["user", "item"]
    search_fields = ["user__username"]
    search_help_text = "A username, or words of a title."
    sortable_by = ()

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["user", "item"] if obj else []

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Rating], search_term: str) -> Any:
        if not search_term:
            return queryset, False
        if user := User.objects.filter(username=search_term.replace("\0", " ").strip()).first():
            return queryset.filter(user=user), False
        return queryset.filter(item__in=browse.matching(Item.objects.all(), search_term)), False

    def mark_stale(self, rows: QuerySet[Rating]) -> None:
        changes.raters_changed(list(rows.order_by().values_list("user", flat=True).distinct()))
