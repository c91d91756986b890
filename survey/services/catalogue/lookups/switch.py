"""Turning lookups on and off. While they are off, the site calls neither Wikidata nor Wikipedia."""

import re
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import LookupSettings
from survey.models.catalogue.films import web_address

CONTACT_LENGTH = 200


def checked_contact(contact: str) -> str:
    """It goes in a header, which holds ASCII only."""
    contact = contact.strip()
    if re.fullmatch(f"[!-~]{{1,{CONTACT_LENGTH}}}", contact):
        with suppress(ValidationError):
            (web_address if "://" in contact else validate_email)(contact)
            return contact
    raise InputError(
        _("Give an email address or a web address (https://…) of yours, in up to %(most)d ASCII characters.")
        % {"most": CONTACT_LENGTH}
    )


def turn_on(contact: str) -> None:
    """Wikimedia wants to be able to reach the owner. The sweep then starts looking films up."""
    LookupSettings.objects.update_or_create(pk=1, defaults={"contact": checked_contact(contact)})


def turn_off() -> None:
    LookupSettings.objects.all().delete()


def contact() -> str:
    """Empty while lookups are off."""
    return LookupSettings.objects.values_list("contact", flat=True).first() or ""


def is_on() -> bool:
    return bool(contact())
