"""What people ask of their lists: more or less of a tag, films to set aside, and adventure."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from recommender.dataset import fold_tag
from recommender.errors import InputError
from recommender.steering import ADVENTURE_SPREADS, Lean
from survey.models import Dismissal, Genre, Item, SteeredTag, Steering, Tag, User
from survey.models.catalogue.spellings import genre_respellings, tag_respellings
from survey.services.engine import changes
from survey.services.engine.tagged_films import is_on_a_film
from survey.services.ratings import own_tags
from survey.services.ratings.locking import hold_film

MOST_TAGS, MOST_DISMISSALS = 200, 10_000
_OWN = {"added_by_imports": None}  # chosen by hand, so undoing an import leaves it


def steered_tags(user: User) -> QuerySet[SteeredTag]:
    """Those in force. While an editor hides a tag, Never goes on working, and More and Less rest."""
    hidden = Tag.objects.filter(status=Tag.Status.HIDDEN).exclude(name__in=Genre.objects.values("tag"))
    in_force = Q(lean=Lean.NEVER) | ~Q(tag__in=hidden.values("name"))
    return SteeredTag.objects.filter(in_force, steering=user.pk).order_by("tag")


def lean_of(user: User, tag: str) -> str | None:
    return steered_tags(user).filter(tag=tag).values_list("lean", flat=True).first()


def dismissals(user: User) -> QuerySet[Dismissal]:
    """But for any whose film has since become private to others."""
    visible = Exists(Item.objects.visible_to(user).filter(pk=OuterRef("item")))
    return Dismissal.objects.filter(visible, steering=user.pk).select_related("item").order_by("-pk")


def adventure(user: User) -> int:
    return Steering.objects.filter(user=user).values_list("adventure", flat=True).first() or 0


def steer_tag(user: User, text: str, lean: str) -> SteeredTag:
    if lean not in list(Lean):
        raise InputError(_("Choose more, less or never."))
    tag = _present_name(user, text)
    if not (lean_of(user, tag) or _is_known(user, tag)):
        raise InputError(_("No film has the tag “%(tag)s”.") % {"tag": tag})
    with _changing(user) as steering:
        if steering.tags.exclude(tag=tag).count() >= MOST_TAGS:
            raise InputError(_("You can steer %(most)d tags. Remove one first.") % {"most": MOST_TAGS})
        return steering.tags.update_or_create(tag=tag, defaults={"lean": lean, **_OWN})[0]


def release_tag(user: User, text: str) -> None:
    _remove(user, SteeredTag.objects.filter(steering=user.pk, tag=_present_name(user, text)))


def dismiss(user: User, item: Item) -> Dismissal:
    with _changing(user) as steering:
        item = hold_film(user, item)
        if steering.dismissals.exclude(item=item).count() >= MOST_DISMISSALS:
            raise InputError(
                _("You can set aside %(most)d films. Bring one back first.") % {"most": MOST_DISMISSALS}
            )
        return steering.dismissals.update_or_create(item=item, defaults=_OWN)[0]


def restore(user: User, item: Item) -> None:
    _remove(user, dismissals(user).filter(item=item))


def set_adventure(user: User, stop: int) -> None:
    if stop not in ADVENTURE_SPREADS:
        raise InputError(_("Adventure runs from -2 to 2, in whole steps."))
    with _changing(user) as steering:
        steering.adventure, steering.added_by_imports = stop, None
        steering.save()


@contextmanager
def _changing(user: User) -> Iterator[Steering]:
    with transaction.atomic():
        changes.list_changed(user)  # first: it locks the person's row, so two requests cannot pass a limit
        yield Steering.objects.get_or_create(user=user)[0]


def _remove(user: User, rows: QuerySet[SteeredTag] | QuerySet[Dismissal]) -> None:
    if rows.exists():
        with _changing(user):
            rows.delete()


def _present_name(user: User, text: str) -> str:
    """An old name, as a stale page may send, stands for the tag or genre that it became."""
    tag = fold_tag(text)
    if lean_of(user, tag) or _is_known(user, tag):
        return tag
    return (tag_respellings() | genre_respellings()).get(tag) or own_tags.checked(tag)


def _is_known(user: User, tag: str) -> bool:
    return Genre.objects.filter(tag=tag).exists() or is_on_a_film(user, tag)
