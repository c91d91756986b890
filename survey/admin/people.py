from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from survey.admin.base import ReachesTheModels
from survey.models import Rating, Tagging, User
from survey.services import accounts


@admin.register(User)
class UserAdmin(ReachesTheModels, auth_admin.UserAdmin):
    list_display = ["username", "email", "pseudonym", "source", "is_active", "last_run"]
    list_filter = ["source", "is_staff", "is_active"]
    list_select_related = ["source"]
    ordering = ["source", "username"]
    readonly_fields = ["pseudonym", "source", "last_run", "last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["username", "email", "password", "pseudonym"]}),
        (_("Access"), {"fields": ["is_active", "is_staff", "is_superuser", "groups"]}),
        (_("History"), {"fields": ["source", "date_joined", "last_login", "last_run"]}),
    ]
    dependants = ((Rating, "user"), (Tagging, "user"))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        # An imported rater is nobody's account.
        fixed = (
            ["username", "is_active", "is_staff", "is_superuser", "groups"] if obj and obj.source_id else []
        )
        return [*self.readonly_fields, *fixed]

    def mark_stale(self, rows: QuerySet[User]) -> None:
        """An account's details are no part of any model."""

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        accounts.erase(queryset)
