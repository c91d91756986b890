"""Single-use links that let someone make an account."""

import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Invitation, User
from survey.services.operations import jobs
from survey.services.operations.locks import exclusive
from survey.services.people import revocations
from survey.services.people.accounts import digest_of
from survey.services.people.contacts import Contact
from survey.services.studies import design

DAYS, LONGEST_NEXT = 14, 500


def invite(
    contacts: Iterable[Contact], invited_by: User | None, *, next_url: str = "", mail: bool = True
) -> list[Invitation]:
    """Those with an address are mailed in the background, if there is a mail server.

    An address that holds a usable invitation to the same place is left out. So is one that has an account,
    unless there is a `next_url` to invite its owner to.
    """
    check_next(next_url)
    with exclusive("invite"), transaction.atomic():  # a form sent twice must not mail twice
        taken = _addresses(Invitation.objects.usable().filter(next_url=next_url))
        if not next_url:
            taken |= _addresses(User.objects.filter(source=None))
        made = []
        for contact in contacts:
            if contact.email.lower() not in taken:
                made.append(
                    Invitation(
                        name=contact.name, email=contact.email, next_url=next_url, invited_by=invited_by
                    )
                )
                _issue(made[-1], mail)
            if contact.email:
                taken.add(contact.email.lower())
        Invitation.objects.bulk_create(made)
        _queue_mail(made, invited_by)
    return made


@transaction.atomic
def reissue(invitations: QuerySet[Invitation], by: User, *, mail: bool = True) -> list[Invitation]:
    """New links for those not yet accepted. Their old links stop working."""
    renewed = list(invitations.filter(user=None).select_related(None).select_for_update().order_by("pk"))
    revocations.links_closed(invitation.digest for invitation in renewed)
    for invitation in renewed:
        _issue(invitation, mail)
        invitation.save(update_fields=["seed", "digest", "expires", "revoked", "mail"])
    _queue_mail(renewed, by)
    return renewed


@transaction.atomic
def revoke(invitations: QuerySet[Invitation]) -> int:
    revocations.links_closed(invitations.filter(user=None).values_list("digest", flat=True))
    return invitations.filter(user=None, revoked=False).update(revoked=True)


def find(token: str) -> Invitation | None:
    """Looking uses nothing up."""
    return Invitation.objects.usable().filter(digest=digest_of(token)).first()


def find_accepted(token: str, user: User) -> Invitation | None:
    return user.invitations.filter(digest=digest_of(token)).first()


def accept(invitation: Invitation, user: User) -> None:
    """Call it in the transaction that makes the account: of two who try together, one is refused."""
    if not Invitation.objects.usable().filter(pk=invitation.pk, digest=invitation.digest).update(user=user):
        raise InputError(_("This invitation has just been used or withdrawn."))
    revocations.links_closed([invitation.digest])


def check_next(next_url: str) -> None:
    is_ours = next_url.startswith("/") and url_has_allowed_host_and_scheme(next_url, allowed_hosts=None)
    if next_url and not (is_ours and next_url.isprintable() and len(next_url) <= LONGEST_NEXT):
        raise InputError(_("An invitation can lead only to a page of this site."))
    design.check_link(next_url)


def token_of(invitation: Invitation) -> str:
    """A worker makes it again, so that no job or message has to carry it."""
    return salted_hmac("tagrec invitation", invitation.seed, algorithm="sha256").hexdigest()[:32]


def link_to(token: str) -> str:
    return settings.SITE_URL + reverse("invitation", args=[token])


def _issue(invitation: Invitation, mail: bool) -> None:
    invitation.seed = secrets.token_hex(16)
    token = token_of(invitation)
    invitation.digest, invitation.link = digest_of(token), link_to(token)
    invitation.expires, invitation.revoked = timezone.now() + timedelta(days=DAYS), False
    by_mail = mail and settings.EMAIL_HOST and invitation.email
    invitation.mail = Invitation.Mail.WAITING if by_mail else Invitation.Mail.NONE


def _queue_mail(invitations: list[Invitation], owner: User | None) -> None:
    waiting = [invitation.pk for invitation in invitations if invitation.mail == Invitation.Mail.WAITING]
    if waiting:
        jobs.start("mail_invitations", owner, {"invitations": waiting})


def _addresses(rows: QuerySet[Invitation] | QuerySet[User]) -> set[str]:
    return set(rows.exclude(email="").order_by().values_list(Lower("email"), flat=True))
