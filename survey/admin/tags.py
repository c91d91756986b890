from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from survey.admin.catalogue import LabelAdmin
from survey.models import Tag, Tagging
from survey.services import tags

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
class TagAdmin(LabelAdmin):
    list_display = ["name", "status", "films", "people"]
    list_filter = [ReviewFilter]
    search_fields = ["name"]
    actions = ["approve", "hide"]
    dependants = ((Tagging, "tag"),)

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
        count = tags.review(queryset, Tag.Status.APPROVED)
        self.message_user(request, ngettext("Approved %d tag.", "Approved %d tags.", count) % count)

    @admin.action(description=_("Hide selected tags"), permissions=["change"])
    def hide(self, request: HttpRequest, queryset: QuerySet[Tag]) -> None:
        count = tags.review(queryset, Tag.Status.HIDDEN)
        self.message_user(request, ngettext("Hid %d tag.", "Hid %d tags.", count) % count)
