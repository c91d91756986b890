import base64
import csv
import io
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from recommender.errors import InputError
from recommender.writers.spreadsheet import escape_formula
from survey.admin.people.users import PeopleAdmin
from survey.models import Invitation
from survey.services.people import contacts, invitations
from survey.views.base import as_form_error

STATES = {"open": _("Open"), "joined": _("Joined"), "expired": _("Expired"), "revoked": _("Revoked")}


class InviteForm(forms.Form):
    people = forms.CharField(
        label=_("Paste a list"),
        required=False,
        strip=False,  # so that line numbers match
        widget=forms.Textarea({"rows": 9, "placeholder": "Ann Lee <ann@example.org>\nbob@example.org"}),
    )
    file = forms.FileField(
        label=_("Or choose a CSV file"), required=False, widget=forms.FileInput({"accept": ".csv,.tsv,.txt"})
    )
    links_only = forms.BooleanField(label=_("Send no mail: I will pass the links on"), required=False)
    next = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors:
            return given
        if given["file"] and given["people"].strip():
            raise forms.ValidationError(_("Paste a list or choose a file, not both."))
        with as_form_error():
            invitations.check_next(given["next"])
        source = (
            given["file"].read(contacts.MOST_MEGABYTES * 1_000_000 + 1) if given["file"] else given["people"]
        )
        by_mail = bool(settings.EMAIL_HOST) and not given["links_only"]
        try:
            people, unused = contacts.read_contacts(source, need_addresses=by_mail)
        except InputError as error:
            raise forms.ValidationError(str(error).splitlines()) from None
        return given | {"contacts": people, "unused": unused}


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
            context = {"form": form, "can_mail": bool(settings.EMAIL_HOST), "days": invitations.DAYS}
            return self.own_page(request, "invite", _("Invite people"), **context)
        given = form.cleaned_data
        made = invitations.invite(
            given["contacts"], request.user, next_url=given["next"], mail=not given["links_only"]
        )
        invited = {invitation.email for invitation in made} | {""}
        left_out = [contact.email for contact in given["contacts"] if contact.email not in invited]
        return self.links_page(request, made, left_out=left_out, unused=given["unused"])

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

    def links_page(self, request: HttpRequest, made: list[Invitation], **notes: list[str]) -> HttpResponse:
        """The file is inside the page, so that the links are kept nowhere."""
        to_copy = [invitation for invitation in made if invitation.mail == Invitation.Mail.NONE]
        file = io.StringIO()
        rows = ([escape_formula(row.name), escape_formula(row.email), row.link] for row in to_copy)
        csv.writer(file).writerows([["name", "email", "link"], *rows])
        context = {
            "to_copy": to_copy,
            "mailed": len(made) - len(to_copy),
            "days": invitations.DAYS,
            "csv": base64.b64encode(file.getvalue().encode("utf-8-sig")).decode(),
        }
        return self.own_page(request, "links", _("Invitations"), **context, **notes)
