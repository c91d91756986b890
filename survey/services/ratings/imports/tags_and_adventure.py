"""The steering in a person's own download. What they have set here already stands."""

from contextlib import suppress
from typing import Any

from recommender.errors import InputError
from survey.models import RatingImport, SteeredTag, Steering
from survey.models.catalogue.spellings import genre_respellings, tag_respellings
from survey.services.ratings import own_tags, steering
from survey.services.ratings.imports import sources


def usable(given: dict[str, Any]) -> dict[str, Any] | None:
    """With the tags as this site spells them. No film here need have them yet."""
    respelt, tags = tag_respellings() | genre_respellings(), {}
    for text, lean in list(given.get("tags", {}).items())[: steering.MOST_TAGS]:
        with suppress(InputError):
            name = own_tags.checked(text)
            tags[respelt.get(name, name)] = lean
    return {"tags": tags, "adventure": given.get("adventure", 0)} if given else None


def count_new(batch: RatingImport) -> int:
    return len(_new_tags(batch)) + _sets_adventure(batch) if batch.steering else 0


def add(batch: RatingImport) -> bool:
    """Returns whether anything changed."""
    if not batch.steering:
        return False
    steered, _ = Steering.objects.get_or_create(user=batch.user)
    new, sets_adventure = _new_tags(batch), _sets_adventure(batch)
    sources.share(batch, steered.tags.filter(tag__in=batch.steering["tags"]))
    SteeredTag.objects.bulk_create(
        SteeredTag(steering=steered, tag=tag, lean=lean, added_by_imports=[batch.pk]) for tag, lean in new
    )
    theirs = Steering.objects.filter(user=batch.user)
    if sets_adventure:
        theirs.update(adventure=batch.steering["adventure"], added_by_imports=[batch.pk])
    elif batch.steering["adventure"]:
        sources.share(batch, theirs)
    return bool(new) or sets_adventure


def remove(batch: RatingImport) -> bool:
    """What another import brought too becomes what that one says. Returns whether it had any steering."""
    if not batch.steering:
        return False
    theirs, tags = Steering.objects.filter(user=batch.user), SteeredTag.objects.filter(steering=batch.user_id)
    sources.remove(batch, tags)
    if sources.withdraw(batch, theirs):
        theirs.update(adventure=0, added_by_imports=None)
    said: dict[int, Any] = dict(batch.user.rating_imports.values_list("pk", "steering"))
    for tag in tags.all():
        if tag.added_by_imports:
            tags.filter(pk=tag.pk).update(lean=said[tag.added_by_imports[0]]["tags"].get(tag.tag, tag.lean))
    if imports := theirs.values_list("added_by_imports", flat=True).first():
        theirs.update(adventure=said[imports[0]]["adventure"])
    return True


def _new_tags(batch: RatingImport) -> list[tuple[str, str]]:
    had = set(SteeredTag.objects.filter(steering=batch.user_id).values_list("tag", flat=True))
    new = [(tag, lean) for tag, lean in (batch.steering or {})["tags"].items() if tag not in had]
    return new[: max(0, steering.MOST_TAGS - len(had))]


def _sets_adventure(batch: RatingImport) -> bool:
    return bool((batch.steering or {})["adventure"]) and not steering.adventure(batch.user)
