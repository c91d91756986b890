"""The action and page that merge films or tags."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from recommender.errors import InputError
from survey.admin.base import SiteDataAdmin
from survey.services.catalogue.merging import MOST_AT_ONCE
from survey.views.base import refusal_as_message

SUGGESTIONS_PER_PAGE = 50


class Merges(SiteDataAdmin):
    """A subclass gives the merge itself, and a page of suggestions."""

    merge_rows: Callable[[Any, list[Any]], Any]

    def merge_choices(self) -> QuerySet[Any]:
        """Annotated for the page. `chosen` gives the best one to keep first."""
        raise NotImplementedError

    def get_urls(self) -> list[Any]:
        return [self.route("merge/", self.merge_view, "merge", "change", "delete"), *super().get_urls()]

    def has_merge_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request) and self.has_delete_permission(request)

    @admin.action(description=_("Merge selected %(verbose_name_plural)s"), permissions=["merge"])
    def merge(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse:
        ids = list(queryset.values_list("pk", flat=True)[: MOST_AT_ONCE + 1])
        return redirect(f"{self.address('merge')}?{urlencode({'id': ids}, doseq=True)}")

    def before_merging(self, request: HttpRequest) -> str:
        """The address of the page that they came from."""
        return self.address("suggestions" if "suggested" in request.GET else "changelist")

    def merge_view(self, request: HttpRequest) -> HttpResponse:
        back = self.before_merging(request)
        with refusal_as_message(request):
            rows = self.chosen(request.GET.getlist("id"))
            if not 2 <= len(rows) <= MOST_AT_ONCE:
                raise InputError(_("Choose from 2 to %(most)d to merge.") % {"most": MOST_AT_ONCE})
            keep = next((row for row in rows if str(row.pk) == request.POST.get("keep")), None)
            if keep is None:
                title = _("Merge %(things)s") % {"things": self.opts.verbose_name_plural}
                return self.own_page(request, "merge", title, rows=rows, back=back)
            self.merge_and_say(request, keep, rows)
        return redirect(back)

    def chosen(self, ids: list[str]) -> list[Any]:
        try:
            return list(forms.ModelMultipleChoiceField(self.merge_choices(), required=False).clean(ids))
        except (forms.ValidationError, OverflowError):
            raise InputError(_("One of them has been merged or deleted in the meantime.")) from None

    def merge_and_say(self, request: HttpRequest, keep: Any, rows: list[Any]) -> None:
        others = [row for row in rows if row != keep]
        self.merge_rows(keep, others)
        self.log_change(request, keep, f"Merged {len(others)} into it.")
        names = {"others": ", ".join(f"“{row}”" for row in others), "keep": keep}
        self.message_user(request, _("Merged %(others)s into “%(keep)s”.") % names, messages.SUCCESS)
