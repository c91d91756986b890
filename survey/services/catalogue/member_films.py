"""Films that members add. Each is private to those who have it, until the privacy rule lets others see it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import connection, transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.privacy import CROWD
from recommender.progress import Progress
from survey.models import AddedFilm, Item, Job, Rating, Seen, Tag, TaggedItem, Tagging, User, Watchlist
from survey.services.catalogue import facts
from survey.services.catalogue.facts import Facts
from survey.services.catalogue.recognising import FEW, find_or_make
from survey.services.catalogue.suggestions import count_of
from survey.services.engine import changes
from survey.services.operations import bulk, jobs
from survey.services.ratings.locking import hold

MOST_PER_MEMBER = 20_000  # that await review
ENOUGH_TAGS, ENOUGH_TITLE_LETTERS = 100, 2000  # past these, adding a film again adds nothing to it
USES = (Rating, Seen, Watchlist, Tagging)
# Ratings have no index by film, so the database reads them all for each film that is deleted.
QUICK_READS = 10_000_000
DELETED_AT_ONCE = 500

_HOLDERS = AddedFilm.objects.filter(item=OuterRef("pk"))


@transaction.atomic
def add(user: User, films: Sequence[Facts], import_id: int | None = None) -> list[tuple[Item, bool]]:
    """Each film as the site has it, and whether it is new. A film needs a title or an IMDb or Wikidata id."""
    hold(user)
    had = set(bulk.film_ids(user.added_films.all()).tolist())
    found = find_or_make(films) if len(films) <= FEW else []  # among many, some are all but sure to be new
    if len(films) > FEW or any(item.awaits_review and item.pk not in had for item in found):
        # It locks a row, so that two members cannot both make a film, or both count as its fourth.
        changes.catalogue_changed(wait=False)
        found = find_or_make(films)
    is_new = [item.pk is None for item in found]
    Item.objects.bulk_create({id(item): item for item in found if item.pk is None}.values())
    facts.link([(item, given) for item, given, made in zip(found, films, is_new, strict=True) if made])
    waiting = {item.pk for item in found if item.awaits_review}
    _note(user, waiting, had, import_id)
    _describe(
        user, [(item, given) for item, given, made in zip(found, films, is_new, strict=True) if not made]
    )
    settle(_among(waiting), wait=False)
    private = set(_among(waiting).filter(private=True).values_list("pk", flat=True))
    for item in found:
        item.private = item.pk in private
    return list(zip(found, is_new, strict=True))


@transaction.atomic
def settle(films: QuerySet[Item], *, wait: bool = True) -> None:
    """Apply the privacy rule to these films. Call it when who has them, or who shares, has changed."""
    waiting = _waiting(films)
    crowd = _HOLDERS.values("item").annotate(people=Count("pk")).filter(people__gte=CROWD)
    is_public = Exists(_HOLDERS.filter(user__shares_ratings=True)) | Exists(crowd)
    closing = waiting.filter(~is_public, private=False)
    if closing.exists():
        _give_to_users(closing)  # whoever used one while it was public
    if closing.update(private=True) + waiting.filter(is_public, private=True).update(private=False):
        changes.catalogue_changed(wait=wait)


@transaction.atomic
def release(ids: Sequence[int]) -> None:
    """After an undo or an erasure has taken these films from someone. Those that nobody uses are deleted."""
    films = _waiting(_among(ids))
    if not films.exists():
        return
    changes.catalogue_changed(wait=False)
    _give_to_users(films)
    settle(films, wait=False)
    unused = films.filter(~Exists(_HOLDERS))  # they are private by now, so nobody sees them
    if unused.count() * Rating.objects.count() > QUICK_READS:
        jobs.start("remove_unused_films", None)
    else:
        _delete(unused)


def run_removal(job: Job, progress: Progress) -> dict[str, Any]:
    unused = Item.objects.filter(~Exists(_HOLDERS), awaits_review=True, private=True)
    ids = list(unused.values_list("pk", flat=True))
    # For SQLite, where checking would hold up every writer. Django finds all that names a film, in one pass.
    with connection.constraint_checks_disabled():
        for batch in bulk.batches(len(ids), DELETED_AT_ONCE):
            with transaction.atomic():
                _delete(unused.filter(pk__in=ids[batch]))
                changes.catalogue_changed(at_once=False)
            progress("Removing films", batch.stop, len(ids))
    return {}


@transaction.atomic
def approve(films: QuerySet[Item]) -> int:
    if count := _waiting(films).update(awaits_review=False, private=False):
        changes.catalogue_changed()
    return count


def queue() -> QuerySet[Item]:
    """Those that wait for an editor."""
    return Item.objects.filter(Exists(_HOLDERS), awaits_review=True, retired=False)


def _among(ids: Sequence[int] | set[int]) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=bulk.as_subquery(np.array(sorted(ids), np.int64)))


def _waiting(films: QuerySet[Item]) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=films.values("pk"), awaits_review=True)


def _give_to_users(films: QuerySet[Item]) -> None:
    ids = set(films.values_list("pk", flat=True))
    for model in USES:
        rows = model.objects.filter(user__in=User.objects.filter(source=None), item__in=_among(ids))
        added = [AddedFilm(user_id=user, item_id=item) for user, item in rows.values_list("user", "item")]
        AddedFilm.objects.bulk_create(added, ignore_conflicts=True)


def _delete(films: QuerySet[Item]) -> None:
    """With the tags that only they had, such as their directors' names."""
    for ids in bulk.chunks(films.select_for_update().values_list("pk", flat=True)):
        words = list(TaggedItem.objects.filter(item__in=ids).values_list("tag", flat=True))
        films.filter(pk__in=ids).delete()
        Tag.objects.filter(
            *(~Exists(model.objects.filter(tag=OuterRef("pk"))) for model in (TaggedItem, Tagging)),
            pk__in=bulk.as_subquery(np.array(words, np.int64)),
            status=Tag.Status.UNREVIEWED,
        ).delete()


def _describe(user: User, films: list[tuple[Item, Facts]]) -> None:
    """What they know of a film that others have too would tell those others that they have it.

    So unless they share, they only give such a film the title that it lacks.
    """
    films = [(item, given) for item, given in films if item.awaits_review]
    theirs = _among([item.pk for item, _ in films]).alias(
        keywords=count_of(TaggedItem, "item"), letters=Length("other_titles")
    )
    alone = Q() if user.shares_ratings else ~Q(Exists(_HOLDERS.exclude(user=user)))
    theirs = theirs.filter(alone, keywords__lt=ENOUGH_TAGS, letters__lt=ENOUGH_TITLE_LETTERS)
    ids = set(theirs.values_list("pk", flat=True))
    told = [
        (item, given if item.pk in ids else Facts(given.title, given.year))
        for item, given in films
        if item.pk in ids or facts.is_untitled(item)
    ]
    if facts.fill(told):
        changes.catalogue_changed(wait=False)


def _note(user: User, ids: set[int], had: set[int], import_id: int | None) -> None:
    """One that they add by hand is theirs for good; otherwise each import that brings it is listed."""
    imports = None if import_id is None else [import_id]
    new = [AddedFilm(user=user, item_id=item, added_by_imports=imports) for item in sorted(ids - had)]
    if new and user.added_films.filter(item__awaits_review=True).count() + len(new) > MOST_PER_MEMBER:
        raise InputError(
            _("You can add %(most)s films that no editor has reviewed.") % {"most": f"{MOST_PER_MEMBER:,}"}
        )
    AddedFilm.objects.bulk_create(new, ignore_conflicts=True)
    again = list(user.added_films.filter(item__in=_among(ids & had), added_by_imports__isnull=False))
    for row in again:
        row.added_by_imports = imports and sorted({*(row.added_by_imports or ()), *imports})
    AddedFilm.objects.bulk_update(again, ["added_by_imports"], batch_size=300)
