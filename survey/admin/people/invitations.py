from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from survey.admin.people.users import PeopleAdmin
from survey.models import Invitation
from survey.services.people import invitations
from survey.views.people.inviting import InviteForm, links_context

STATES = {"open": _("Open"), "joined": _("Joined"), "expired": _("Expired"), "revoked": _("Revoked")}


class StateFilter(admin.SimpleListFilter):
    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(STATES.items())

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Invitation]:
        states = {
            "joined": Q(user__isnull=False),
            "revoked": Q(revoked=True),
            "expired": Q(user=None, revoked=False, expires__lte=timezone.now()),
        }
        state = self.value() or ""
        return queryset.usable() if state == "open" else queryset.filter(states.get(state, Q()))


@admin.register(Invitation)
class InvitationAdmin(PeopleAdmin):
    list_display = ["person", "state", "user", "mail", "created", "expires", "next_url"]
    list_display_links = None
    list_filter = [StateFilter, "mail"]
    list_select_related = ["user"]
    search_fields = ["name", "email"]
    fields = readonly_fields = ("name", "email", "user", "mail", "created", "expires", "revoked", "next_url")
    actions = ["reissue", "new_links", "revoke"]

    @admin.display(description=_("person"), ordering="name")
    def person(self, invitation: Invitation) -> str:
        return " · ".join(filter(None, [invitation.name, invitation.email]))

    @admin.display(description=_("state"))
    def state(self, invitation: Invitation) -> Any:
        if invitation.user_id or invitation.revoked:
            return STATES["joined" if invitation.user_id else "revoked"]
        return STATES["open" if invitation.expires > timezone.now() else "expired"]

    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        sent = (request.POST, request.FILES) if request.method == "POST" else (None, None)
        form = InviteForm(data=sent[0], files=sent[1], initial={"next": request.GET.get("next", "")})
        if not form.is_valid():
            return self.own_page(request, "invite", _("Invite people"), **form.page_context())
        return self.own_page(request, "links", _("Invitations"), **form.invite(request.user))

    @admin.action(description=_("Invite again, with a new link"), permissions=["change"])
    def reissue(self, request: Any, queryset: QuerySet[Invitation]) -> HttpResponse:
        return self.links_page(request, invitations.reissue(queryset, request.user))

    @admin.action(description=_("Get new links to copy"), permissions=["change"])
    def new_links(self, request: Any, queryset: QuerySet[Invitation]) -> HttpResponse:
        return self.links_page(request, invitations.reissue(queryset, request.user, mail=False))

    @admin.action(description=_("Revoke selected invitations"), permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[Invitation]) -> None:
        count = invitations.revoke(queryset)
        self.message_user(
            request, ngettext("Revoked %d invitation.", "Revoked %d invitations.", count) % count
        )

    def links_page(self, request: HttpRequest, made: list[Invitation]) -> HttpResponse:
        return self.own_page(request, "links", _("Invitations"), **links_context(made))
