from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.views.main import ChangeList
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, F, Min, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.timezone import localdate
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from survey.admin.base import ChangedByAdminsAlone, SiteDataAdmin
from survey.admin.people import forms
from survey.models import Invitation, Rating, Tagging, User
from survey.services.catalogue.suggestions import count_of
from survey.services.operations import jobs
from survey.services.people import accounts, mailing, roles
from survey.views.base import refusal_as_message

NAMES_SHOWN = 50
RATINGS = count_of(Rating, "user")


admin.site.login_form = forms.LoginForm
# Django's own page neither limits guesses at the current password nor offers to revoke tokens.
admin.site.password_change = lambda request: redirect("account")  # type: ignore[method-assign,assignment,misc]
admin.site.unregister(Group)  # roles take its place


class PeopleAdmin(ChangedByAdminsAlone):
    """Whoever can change accounts can become an admin, so no lesser permission allows it."""

    templates = "people"

    class Media:
        css = {"all": ["css/admin-people.css"]}


class PeopleList(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        """Progress is counted for this page's people alone."""
        super().get_results(request)
        ids = [user.pk for user in self.result_list]
        counts = dict(Rating.objects.filter(user__in=ids).values_list("user").annotate(Count("user")))
        invited = dict(Invitation.objects.filter(user__in=ids).values_list("user").annotate(Min("created")))
        for user in self.result_list:
            user.rating_count, user.invited = counts.get(user.pk, 0), invited.get(user.pk)


@admin.register(User)
class UserAdmin(PeopleAdmin, SiteDataAdmin, auth_admin.UserAdmin):
    form = forms.PersonForm
    add_form = forms.NewPersonForm
    change_password_form = forms.PasswordForm
    change_form_template = "admin/people/person.html"
    change_list_template = "admin/people/list.html"
    list_display = ["username", "email", "kind", "rated", "active_on", "invited_on", "joined_on", "is_active"]
    list_filter = ["source", "is_staff", "is_active"]
    list_select_related = ["source"]
    ordering = ()  # so that no column claims the order of get_ordering
    search_fields = ["username", "email", "pseudonym"]
    readonly_fields = [
        "pseudonym",
        "shares_ratings",
        "source",
        "last_run",
        "last_login",
        "date_joined",
        "reminded",
    ]
    fieldsets = [
        (None, {"fields": ["username", "email", "password", "pseudonym", "public_name", "shares_ratings"]}),
        (_("Access"), {"fields": ["is_active", "role"]}),
        (_("History"), {"fields": ["source", "date_joined", "last_login", "reminded", "last_run"]}),
    ]
    actions = ["remind", "password_links", "deactivate", "reactivate", "delete_selected"]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return PeopleList

    def get_ordering(self, request: HttpRequest) -> Any:
        return [F("source_id").asc(nulls_first=True), "id"]  # real accounts first, straight from an index

    @admin.display(description=_("role"))
    def kind(self, user: User) -> Any:
        return _("From %s") % user.source if user.source else roles.role_of(user).label

    @admin.display(description=_("ratings"), ordering=RATINGS)
    def rated(self, user: Any) -> int:
        return user.rating_count

    @admin.display(description=_("last active"), ordering="last_active")
    def active_on(self, user: User) -> Any:
        return user.last_active and localdate(user.last_active)

    @admin.display(description=_("invited"))
    def invited_on(self, user: Any) -> Any:
        return user.invited and localdate(user.invited)

    @admin.display(description=_("joined"), ordering="date_joined")
    def joined_on(self, user: User) -> Any:
        return None if user.source_id else localdate(user.date_joined)

    def role(self, user: User) -> Any:
        """For someone who may look but not change."""
        return roles.role_of(user).label

    @admin.action(description=_("Remind selected people"), permissions=["change"])
    def remind(self, request: Any, queryset: QuerySet[User]) -> TemplateResponse:
        people: list[Any] = list(queryset.filter(source=None, is_active=True).annotate(rated=RATINGS))
        mailed = {user.pk for user in people if settings.EMAIL_HOST and user.email}
        if mailed:
            jobs.start("mail_reminders", request.user, {"users": sorted(mailed)})
        texts = [(user, mailing.reminder_text(user, user.rated)) for user in people if user.pk not in mailed]
        return self.own_page(request, "reminders", _("Reminders"), mailed=len(mailed), texts=texts)

    @admin.action(description=_("Deactivate selected people"), permissions=["change"])
    def deactivate(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        with refusal_as_message(request):
            count = roles.set_active(queryset, False)
            self.message_user(
                request, ngettext("Deactivated %d account.", "Deactivated %d accounts.", count) % count
            )

    @admin.action(description=_("Reactivate selected people"), permissions=["change"])
    def reactivate(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        count = roles.set_active(queryset, True)
        self.message_user(
            request, ngettext("Reactivated %d account.", "Reactivated %d accounts.", count) % count
        )

    @admin.action(description=_("Get set-password links"), permissions=["change"])
    def password_links(self, request: HttpRequest, queryset: QuerySet[User]) -> TemplateResponse:
        """On a page of their own: a message would put them in a cookie or the session."""
        links = []
        for user in queryset.filter(source=None, is_active=True):
            links.append((user.username, accounts.set_password_link(user)))
            self.log_change(request, user, "Got a set-password link.")
        return self.own_page(request, "password_links", _("Set-password links"), links=links)

    @admin.action(description=_("Erase selected people and their data"), permissions=["delete"])
    def delete_selected(self, request: HttpRequest, queryset: QuerySet[User]) -> HttpResponse:
        """In place of Django's own action, whose page speaks of objects and related items."""
        count, is_refused = queryset.count(), roles.are_the_last_admins(queryset)
        if request.POST.get("post") and not is_refused:
            with refusal_as_message(request):
                accounts.remove(queryset)
                self.message_user(request, ngettext("Erased %d person.", "Erased %d people.", count) % count)
            return redirect("admin:survey_user_changelist")
        context = {
            "is_refused": is_refused,
            "names": queryset.values_list("username", flat=True)[:NAMES_SHOWN],
            "unnamed": max(count - NAMES_SHOWN, 0),
            "ratings": Rating.objects.filter(user__in=queryset).count(),
            "tags": Tagging.objects.filter(user__in=queryset).count(),
            "selected": request.POST.getlist(ACTION_CHECKBOX_NAME),
        }
        title = ngettext("Erase %d person?", "Erase %d people?", count) % count
        return self.own_page(request, "erase", title, **context)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        if not self.has_delete_permission(request):
            raise PermissionDenied
        if (user := self.get_object(request, object_id)) is None:
            raise Http404
        return self.delete_selected(request, User.objects.filter(pk=user.pk))

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        return super().render_change_form(request, context | {"show_delete": False}, *args, **kwargs)

    @transaction.atomic
    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        """One transaction, so that the form's check for another admin still holds when it saves."""
        return super().user_change_password(request, id, form_url)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if "role" in form.changed_data:
            roles.set_role(form.instance, form.cleaned_data["role"])

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        # An imported rater is nobody's account.
        return [*self.readonly_fields, *(["username", "is_active"] if obj and obj.source_id else [])]
