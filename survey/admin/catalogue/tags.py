from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from survey.admin.catalogue.labels import LabelAdmin
from survey.admin.catalogue.merging import SUGGESTIONS_PER_PAGE, Merges
from survey.models import Tag, TaggedItem, Tagging
from survey.services import catalogue
from survey.services.catalogue import suggestions
from survey.services.catalogue.labels import add_tag
from survey.services.ratings import own_tags
from survey.views.base import page_of, refusal_as_message

TYPED = Tagging.objects.filter(imported=False)


class ReviewFilter(admin.SimpleListFilter):
    title = _("review")
    parameter_name = "review"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("awaiting", _("Awaiting review")), ("approved", _("Approved")), ("hidden", _("Hidden"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Tag]) -> QuerySet[Tag]:
        if self.value() == "awaiting":
            return queryset.filter(status=Tag.Status.UNREVIEWED, pk__in=TYPED.values("tag"))
        return queryset.filter(status=self.value()) if self.value() in Tag.Status.values else queryset


@admin.register(Tag)
class TagAdmin(Merges, LabelAdmin):
    list_display = ["name", "status", "films", "people"]
    list_filter = [ReviewFilter]
    search_fields = ["name"]
    actions = ["approve", "hide", "merge"]
    merge_rows = staticmethod(catalogue.merge_tags)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tag]:
        people = TYPED.filter(tag=OuterRef("pk")).values("tag").annotate(count=Count("user", distinct=True))
        return super().get_queryset(request).annotate(people=Subquery(people.values("count")))

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"status": Tag.Status.APPROVED, **super().get_changeform_initial_data(request)}

    @admin.display(description=_("people who typed it"))
    def people(self, tag: Any) -> int:
        return tag.people or 0

    @admin.action(description=_("Approve selected tags"), permissions=["change"])
    def approve(self, request: HttpRequest, queryset: QuerySet[Tag]) -> None:
        count = own_tags.review(queryset, Tag.Status.APPROVED)
        self.message_user(request, ngettext("Approved %d tag.", "Approved %d tags.", count) % count)

    @admin.action(description=_("Hide selected tags"), permissions=["change"])
    def hide(self, request: HttpRequest, queryset: QuerySet[Tag]) -> None:
        count = own_tags.review(queryset, Tag.Status.HIDDEN)
        self.message_user(request, ngettext("Hid %d tag.", "Hid %d tags.", count) % count)

    def save_model(self, request: HttpRequest, obj: Tag, form: Any, change: bool) -> None:
        if change:
            catalogue.rename_tag(obj, obj.name)
            own_tags.review(Tag.objects.filter(pk=obj.pk), Tag.Status(obj.status))
        super().save_model(request, obj, form, change)

    def suggestible(self) -> QuerySet[Tag]:
        return Tag.objects.exclude(status=Tag.Status.HIDDEN)

    def get_urls(self) -> list[Any]:
        return [self.route("synonyms/", self.synonyms, "suggestions", "merge"), *super().get_urls()]

    def synonyms(self, request: HttpRequest) -> HttpResponse:
        if request.method == "POST":
            with refusal_as_message(request), transaction.atomic():
                rows = self.chosen(request.POST.getlist("id"))
                # A genre's name may have no tag yet.
                keep, _new = add_tag(request.POST.get("keep", ""), Tag.Status.UNREVIEWED)
                self.merge_and_say(request, keep, rows)
            return redirect(request.get_full_path())
        page = page_of(request, suggestions.synonyms(), SUGGESTIONS_PER_PAGE)
        groups = suggestions.describe(list(page))
        return self.own_page(request, "synonyms", _("Suggested synonyms"), page=page, groups=groups)

    def merge_choices(self) -> QuerySet[Tag]:
        uses = suggestions.count_of(TaggedItem, "tag") + suggestions.count_of(Tagging, "tag")
        return Tag.objects.annotate(uses=uses).order_by("-uses", "name")
