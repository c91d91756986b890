"""Whether a member shares their ratings."""

from django.db import transaction

from survey.models import User
from survey.services.engine import changes
from survey.services.people import revocations


@transaction.atomic
def set_sharing(user: User, shares: bool) -> None:
    if User.objects.filter(pk=user.pk).exclude(shares_ratings=shares).update(shares_ratings=shares):
        revocations.accounts_changed([user])
        changes.catalogue_changed()
    user.shares_ratings = shares
