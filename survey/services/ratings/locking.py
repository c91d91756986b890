"""Writing for a person while their film may be merged, or their account erased.

Call one of these first in the transaction. A merge or an erasure locks people before anything else, so the
write is wholly before or after it. One person's writes take turns too, and cannot pass a limit together.
"""

from survey.models import Item, User


def hold(user: User) -> None:
    """Raises DoesNotExist if they have been erased."""
    User.objects.select_for_update(no_key=True).values("pk").get(pk=user.pk)


def hold_members() -> None:
    """Before changing films or tags that any of them may be writing about."""
    list(User.objects.filter(source=None).select_for_update(no_key=True).order_by("pk").values_list("pk"))


def hold_film(user: User, item: Item) -> Item:
    """Gives the film or, if it has just been merged, the one that stayed."""
    hold(user)
    return Item.objects.known_as(item.pk).get()
