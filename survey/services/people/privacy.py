"""Whether a member shares their ratings."""

from django.db import transaction

from survey.models import Item, User
from survey.services.catalogue import member_films
from survey.services.engine import changes
from survey.services.people import revocations


@transaction.atomic
def set_sharing(user: User, shares: bool) -> None:
    if User.objects.filter(pk=user.pk).exclude(shares_ratings=shares).update(shares_ratings=shares):
        revocations.accounts_changed([user])
        member_films.settle(Item.objects.filter(pk__in=user.added_films.values("item")))
        changes.catalogue_changed()
    user.shares_ratings = shares
