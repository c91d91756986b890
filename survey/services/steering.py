"""Storing what people ask of their lists, and reading it back in a snapshot's positions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from recommender.dataset import Catalogue, fold_tag, positions
from recommender.errors import InputError
from recommender.steering import ADVENTURE_SPREADS, Lean, Wishes
from survey.models import Dismissal, Genre, Item, SiteState, SteeredTag, Steering, User
from survey.models.catalogue import TAG_LENGTH
from survey.services import changes, snapshots

MOST_TAGS, MOST_DISMISSALS = 200, 10_000


def steered_tags(user: User) -> QuerySet[SteeredTag]:
    return SteeredTag.objects.filter(steering=user.pk).order_by("tag")


def dismissals(user: User) -> QuerySet[Dismissal]:
    return Dismissal.objects.filter(steering=user.pk).select_related("item").order_by("-pk")


def adventure(user: User) -> int:
    return Steering.objects.filter(user=user).values_list("adventure", flat=True).first() or 0


def steer_tag(user: User, text: str, lean: str) -> SteeredTag:
    if lean not in list(Lean):
        raise InputError(_("Choose more, less or never."))
    tag = _checked(text)
    if not (steered_tags(user).filter(tag=tag).exists() or _is_on_a_film(tag)):
        raise InputError(_("No film has the tag “%(tag)s”.") % {"tag": tag})
    with _changing(user) as steering:
        if steering.tags.exclude(tag=tag).count() >= MOST_TAGS:
            raise InputError(_("You can steer %(most)d tags. Remove one first.") % {"most": MOST_TAGS})
        return steering.tags.update_or_create(tag=tag, defaults={"lean": lean})[0]


def release_tag(user: User, text: str) -> None:
    _remove(user, steered_tags(user).filter(tag=_checked(text)))


def dismiss(user: User, item: Item) -> Dismissal:
    with _changing(user) as steering:
        if steering.dismissals.exclude(item=item).count() >= MOST_DISMISSALS:
            raise InputError(
                _("You can set aside %(most)d films. Bring one back first.") % {"most": MOST_DISMISSALS}
            )
        return steering.dismissals.get_or_create(item=item)[0]


def restore(user: User, item: Item) -> None:
    _remove(user, dismissals(user).filter(item=item))


def set_adventure(user: User, stop: int) -> None:
    if stop not in ADVENTURE_SPREADS:
        raise InputError(_("Adventure runs from -2 to 2, in whole steps."))
    with _changing(user) as steering:
        steering.adventure = stop
        steering.save()


def read_wishes(catalogue: Catalogue, user_ids: Sequence[int]) -> dict[int, Wishes]:
    """By user id, for those who have steered. Tags and films that the catalogue lacks are left out."""
    stops = dict(Steering.objects.filter(user__in=user_ids).values_list("user", "adventure"))
    if not stops:
        return {}
    tags: dict[int, dict[int, Lean]] = defaultdict(dict)
    for user, tag, lean in SteeredTag.objects.filter(steering__in=stops).values_list(
        "steering", "tag", "lean"
    ):
        if tag in catalogue.tag_positions:
            tags[user][catalogue.tag_positions[tag]] = Lean(lean)
    rows = list(Dismissal.objects.filter(steering__in=stops).values_list("steering", "item"))
    dismissed = defaultdict(list)
    for (user, _item), film in zip(
        rows, positions(catalogue.ids, [row[1] for row in rows]).tolist(), strict=True
    ):
        if film >= 0:
            dismissed[user].append(film)
    return {user: Wishes(tags[user], dismissed[user], stop) for user, stop in stops.items()}


@contextmanager
def _changing(user: User) -> Iterator[Steering]:
    with transaction.atomic():
        changes.rater_changed(user)  # first: it locks the person's row, so two requests cannot pass a limit
        yield Steering.objects.get_or_create(user=user)[0]


def _remove(user: User, rows: QuerySet[SteeredTag] | QuerySet[Dismissal]) -> None:
    if rows.exists():
        with _changing(user):
            rows.delete()


def _checked(text: str) -> str:
    tag = fold_tag(text.replace("\0", " "))
    if not tag:
        raise InputError(_("Type a tag first."))
    if len(tag) > TAG_LENGTH:
        raise InputError(_("A tag can have %(most)d characters at most.") % {"most": TAG_LENGTH})
    return tag


def _is_on_a_film(tag: str) -> bool:
    """Publicly, so that the answer gives away nobody's private tag."""
    data = snapshots.current(SiteState.load()).data
    return (
        data.catalogue.tag_positions.get(tag, -1) in data.item_tags.indices
        or Genre.objects.filter(tag=tag).exists()
    )
