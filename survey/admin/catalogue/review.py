"""The queue of films that members added. Nothing here says who added one."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from recommender.titles.duplicates import Likeness
from survey.admin.base import SiteDataAdmin
from survey.admin.catalogue.merging import SUGGESTIONS_PER_PAGE
from survey.models import AddedFilm, Item
from survey.services.catalogue import facts, member_films, suggestions
from survey.views.base import page_of

FILMS_PER_PAGE = SUGGESTIONS_PER_PAGE // 2
REASONS = {
    Likeness.SAME_ID: _("Same TMDB id"),
    Likeness.SAME_TITLE: _("Same title and year"),
    Likeness.OTHER_TITLE: _("Another title is the same"),
    Likeness.NEAR_YEAR: _("Same title; the year is missing or one apart"),
    Likeness.NEAR_TITLE: _("Same year; the title is one letter apart"),
    Likeness.IDS_DIFFER: _("Same title and year, but other ids: these may be two films"),
}


class ReviewFilter(admin.SimpleListFilter):
    title = _("members’ films")
    parameter_name = "review"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("waiting", _("Awaiting review"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Item]) -> QuerySet[Item]:
        return queryset & member_films.queue() if self.value() else queryset


class ReviewsFilms(SiteDataAdmin):
    def get_urls(self) -> list[Any]:
        return [self.route("queue/", self.queue, "queue", "change"), *super().get_urls()]

    def queue(self, request: HttpRequest) -> HttpResponse:
        if request.method == "POST":
            ids = [
                pk for pk in request.POST.getlist("film")[:FILMS_PER_PAGE] if pk.isdecimal() and not pk[18:]
            ]
            self.approve(request, Item.objects.filter(pk__in=ids))
            return redirect(request.get_full_path())
        # Not by id, which would put each member's history together.
        waiting = member_films.queue().alias(members=suggestions.count_of(AddedFilm, "item"))
        waiting = waiting.order_by("-members", "sort_title", "pk").prefetch_related("genres", "credits")
        page = page_of(request, waiting, FILMS_PER_PAGE)
        twins = suggestions.duplicates_of(films := list(page))
        suggestions.count_ratings([*films, *(twin for found in twins.values() for _why, twin in found)])
        rows = [
            (film, facts.is_untitled(film), [(REASONS[why], twin) for why, twin in twins[film.pk]])
            for film in films
        ]
        return self.own_page(request, "queue", _("Members’ films"), page=page, rows=rows)

    @admin.action(description=_("Approve selected members’ films"), permissions=["change"])
    def approve(self, request: HttpRequest, queryset: QuerySet[Item]) -> None:
        if count := member_films.approve(queryset):
            self.message_user(request, ngettext("Approved %d film.", "Approved %d films.", count) % count)
        else:
            self.message_user(request, _("No film that awaits review was selected."), messages.WARNING)

    def response_post_save_change(self, request: HttpRequest, obj: Any) -> Any:
        if "queue" in request.GET:
            return redirect(self.queue_address(request))
        return super().response_post_save_change(request, obj)

    def queue_address(self, request: HttpRequest) -> str:
        """Of the page of the queue that they came from."""
        page = request.GET["queue"]
        return self.address("queue") + (f"?page={page}" if page.isdecimal() else "")
