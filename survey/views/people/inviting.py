"""Inviting people, in the admin and while setting up."""

import base64
import csv
import io
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from recommender.errors import InputError
from recommender.writers.spreadsheet import escape_formula
from survey.models import Invitation, User
from survey.services.people import contacts, invitations
from survey.views.base import as_form_error

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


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

    def page_context(self) -> dict[str, Any]:
        """For people/invite_fields.html."""
        return {
            "form": self,
            "can_mail": bool(settings.EMAIL_HOST),
            "days": invitations.DAYS,
            "is_local": urlsplit(settings.SITE_URL).hostname in THIS_MACHINE,
        }

    def invite(self, by: User) -> dict[str, Any]:
        """Invite those on the list, and give what people/invitation_links.html shows."""
        given = self.cleaned_data
        made = invitations.invite(given["contacts"], by, next_url=given["next"], mail=not given["links_only"])
        invited = {invitation.email for invitation in made} | {""}
        left_out = [contact.email for contact in given["contacts"] if contact.email not in invited]
        return links_context(made) | {"left_out": left_out, "unused": given["unused"]}


def links_context(made: list[Invitation]) -> dict[str, Any]:
    """The file is inside the page, so that the links are kept nowhere."""
    to_copy = [invitation for invitation in made if invitation.mail == Invitation.Mail.NONE]
    file = io.StringIO()
    rows = ([escape_formula(row.name), escape_formula(row.email), row.link] for row in to_copy)
    csv.writer(file).writerows([["name", "email", "link"], *rows])
    return {
        "to_copy": to_copy,
        "mailed": len(made) - len(to_copy),
        "days": invitations.DAYS,
        "csv": base64.b64encode(file.getvalue().encode("utf-8-sig")).decode(),
    }
