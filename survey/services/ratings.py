from django.db import transaction
from django.utils.translation import gettext as _

from recommender.errors import InputError
from survey.models import Item, Rating, User
from survey.models.ratings import STARS
from survey.services import changes


@transaction.atomic
def rate(user: User, item: Item, stars: float) -> Rating:
    if stars not in STARS:
        raise InputError(_("Stars run from 0.5 to 5, in halves."))
    rating = Rating(user=user, item=item, stars=stars)
    Rating.objects.bulk_create(
        [rating], update_conflicts=True, unique_fields=["user", "item"], update_fields=["stars", "timestamp"]
    )
    changes.rater_changed(user)
    return rating


@transaction.atomic
def clear(user: User, item: Item) -> None:
    if Rating.objects.filter(user=user, item=item).delete()[0]:
        changes.rater_changed(user)


def stars_by_item(user: User, item_ids: list[int]) -> dict[int, float]:
    return dict(user.ratings.filter(item__in=item_ids).values_list("item", "stars"))
