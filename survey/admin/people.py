from typing import Any

from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import admin as auth_admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from survey.admin.base import ReachesTheModels
from survey.models import Rating, Tagging, User
from survey.services import accounts
from survey.views.account_forms import ThrottledLoginForm


class AdminLoginForm(ThrottledLoginForm, AdminAuthenticationForm):
    pass


admin.site.login_form = AdminLoginForm


@admin.register(User)
class UserAdmin(ReachesTheModels, auth_admin.UserAdmin):
    list_display = ["username", "email", "pseudonym", "source", "is_active", "last_run"]
    list_filter = ["source", "is_staff", "is_active"]
    list_select_related = ["source"]
    ordering = ["source", "username"]
    readonly_fields = ["pseudonym", "source", "last_run", "last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["username", "email", "password", "pseudonym", "public_name"]}),
        (_("Access"), {"fields": ["is_active", "is_staff", "is_superuser", "groups"]}),
        (_("History"), {"fields": ["source", "date_joined", "last_login", "last_run"]}),
    ]
    dependants = ((Rating, "user"), (Tagging, "user"))
    actions = ["password_links"]

    @admin.action(description=_("Get set-password links"), permissions=["change"])
    def password_links(self, request: HttpRequest, queryset: QuerySet[User]) -> TemplateResponse:
        """On a page of their own: a message would put them in a cookie or the session."""
        people = queryset.filter(source=None, is_active=True)
        if not request.user.is_superuser:
            people = people.filter(is_staff=False, is_superuser=False)
        links = []
        for user in people:
            links.append((user.username, accounts.set_password_link(user)))
            self.log_change(request, user, "Got a set-password link.")
        context = self.admin_site.each_context(request) | {"title": _("Set-password links"), "links": links}
        return TemplateResponse(request, "account/password_links.html", context)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *rest, protected = super().get_deleted_objects(objs, request)
        return *rest, [_("The last admin")] if accounts.are_the_last_admins(objs) else protected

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
