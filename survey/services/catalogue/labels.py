"""Adding, renaming and merging tags and genres."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.steering import Lean
from survey.models import Genre, GenreAlias, SteeredTag, Tag, TagAlias
from survey.services.catalogue.merging import absorb, merging
from survey.services.engine import changes
from survey.services.ratings import own_tags
from survey.services.ratings.own_tags import checked


@transaction.atomic
def add_tag(name: str, status: str) -> tuple[Tag, bool]:
    """The tag, and whether it is new."""
    tag, is_new = Tag.objects.get_or_create(name=checked(name), defaults={"status": status})
    if is_new:
        changes.catalogue_changed()
    return tag, is_new


def merge_tags(keep: Tag, others: Iterable[Tag]) -> Tag:
    """Films, people's tags and steering move to `keep`. The others are deleted."""
    with merging(keep, others) as (survivor, losers):
        for loser in losers:
            if survivor.status == Tag.Status.HIDDEN:
                own_tags.remember_approval(Tag.objects.filter(pk=loser.pk))
            absorb(survivor, loser)
            _tag_was_called(loser.name, survivor)
            if loser.status == Tag.Status.APPROVED and survivor.status == Tag.Status.UNREVIEWED:
                survivor.status = loser.status  # or its films would lose the tag
        survivor.save()
    keep.refresh_from_db()
    return keep


@transaction.atomic
def rename_tag(tag: Tag, name: str) -> Tag:
    name, old = checked(name), Tag.objects.select_for_update().get(pk=tag.pk).name
    if Tag.objects.filter(name=name).exclude(pk=tag.pk).exists():
        raise InputError(_("The tag “%(name)s” already exists. Merge the two instead.") % {"name": name})
    tag.name = name
    if name != old:
        tag.save(update_fields=["name"])
        _tag_was_called(old, tag)
        changes.catalogue_changed()
    return tag


@transaction.atomic
def rename_genre(genre: Genre, name: str) -> Genre:
    folded, old = checked(name), Genre.objects.select_for_update().get(pk=genre.pk).tag
    if Genre.objects.filter(tag=folded).exclude(pk=genre.pk).exists():
        raise InputError(_("That genre already exists."))
    genre.name = name.strip()
    genre.save()
    if folded != old:
        GenreAlias.objects.update_or_create(name=old, defaults={"genre": genre})
        _move_steering(old, folded, copy=Tag.objects.filter(name=old).exists())
    changes.catalogue_changed()
    return genre


def _tag_was_called(old: str, tag: Tag) -> None:
    TagAlias.objects.update_or_create(name=old, defaults={"tag": tag})
    _move_steering(old, tag.name, copy=Genre.objects.filter(tag=old).exists())


def _move_steering(old: str, new: str, *, copy: bool) -> None:
    """`copy` where the old name still means something.

    Whoever steered both keeps their wish for the new, unless that for the old was Never.
    """
    steered = SteeredTag.objects.filter(tag=old)
    wishes = list(steered.values_list("steering", "lean"))
    SteeredTag.objects.bulk_create(
        [SteeredTag(steering_id=user, tag=new, lean=lean) for user, lean in wishes], ignore_conflicts=True
    )
    refusing = steered.filter(lean=Lean.NEVER.value).values("steering")
    SteeredTag.objects.filter(tag=new, steering__in=refusing).update(lean=Lean.NEVER.value)
    if not copy:
        steered.delete()
    changes.raters_changed([user for user, _lean in wishes])
