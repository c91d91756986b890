"""Films that members add. Each is private to those who have it, until the privacy rule lets others see it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from recommender.errors import InputError
from recommender.privacy import CROWD
from survey.models import AddedFilm, Item, ItemAlias, Rating, Seen, Tagging, User, Watchlist
from survey.models.catalogue.films import imdb_alias
from survey.services.catalogue import facts
from survey.services.catalogue.facts import Facts
from survey.services.engine import changes
from survey.services.operations.bulk import IN_VALUES, chunks
from survey.services.ratings.locking import hold

MOST_PER_MEMBER = 20_000  # that await review
IDS = ("imdb_number", "wikidata_number", "tmdb_id")
USES = (Rating, Seen, Watchlist, Tagging)


@transaction.atomic
def add(user: User, films: Sequence[Facts], import_id: int | None = None) -> list[tuple[Item, bool]]:
    """Each film as the site has it, and whether it is new. A film needs a title or an IMDb or Wikidata id."""
    hold(user)
    found = _find_or_make(films)
    if any(item.pk is None for item in found):
        changes.catalogue_changed(wait=False)  # it locks a row, so that two members cannot both make a film
        found = _find_or_make(films)
    is_new = [item.pk is None for item in found]
    new = list({id(item): item for item in found if item.pk is None}.values())
    Item.objects.bulk_create(new)
    facts.link([(item, given) for item, given, made in zip(found, films, is_new, strict=True) if made])
    _note(user, {item.pk for item in found if item.awaits_review}, import_id)
    # What they know of a film that others have too would tell those others that they have it.
    theirs = set(_films_of(user).filter(_may_be_described_by(user)).values_list("pk", flat=True))
    old = [(item, given) for item, given, made in zip(found, films, is_new, strict=True) if not made]
    if facts.fill([(item, given) for item, given in old if item.pk in theirs]):
        changes.catalogue_changed(wait=False)
    settle(_films_of(user), wait=False)
    return list(zip(found, is_new, strict=True))


@transaction.atomic
def settle(films: QuerySet[Item], *, wait: bool = True) -> None:
    """Apply the privacy rule to these films. Call it when who has them, or who shares, has changed."""
    waiting = Item.objects.filter(pk__in=films.values("pk"), awaits_review=True)
    holders = AddedFilm.objects.filter(item=OuterRef("pk"))
    crowd = holders.values("item").annotate(people=Count("pk")).filter(people__gte=CROWD)
    is_public = Exists(holders.filter(user__shares_ratings=True)) | Exists(crowd)
    closing = waiting.filter(~is_public, private=False)
    if closing.exists():
        # Whoever has used one while it was public has it too.
        for model in USES:
            rows = model.objects.filter(user__in=User.objects.filter(source=None), item__in=closing)
            added = [AddedFilm(user_id=user, item_id=item) for user, item in rows.values_list("user", "item")]
            AddedFilm.objects.bulk_create(added, ignore_conflicts=True)
    if closing.update(private=True) + waiting.filter(is_public, private=True).update(private=False):
        changes.catalogue_changed(wait=wait)


@transaction.atomic
def release(ids: Sequence[int]) -> None:
    """After an undo or an erasure has taken these films from someone. Those that nobody uses are deleted."""
    for some in chunks(ids):
        films = Item.objects.filter(pk__in=some, awaits_review=True)
        films.update(private=False)  # so that `settle` gives them to those who still use them
        settle(films, wait=False)
        films.filter(~Exists(AddedFilm.objects.filter(item=OuterRef("pk")))).delete()


@transaction.atomic
def approve(films: QuerySet[Item]) -> int:
    waiting = Item.objects.filter(pk__in=films.values("pk"), awaits_review=True)
    if count := waiting.update(awaits_review=False, private=False):
        changes.catalogue_changed()
    return count


def _films_of(user: User) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=user.added_films.values("item"), awaits_review=True)


def _may_be_described_by(user: User) -> Q:
    others = AddedFilm.objects.filter(item=OuterRef("pk")).exclude(user=user)
    return Q() if user.shares_ratings else ~Q(Exists(others))


def _note(user: User, item_ids: set[int], import_id: int | None) -> None:
    """One that they add by hand is theirs for good; otherwise each import that brings it is listed."""
    had = {row.item_id: row for row in user.added_films.all()}
    imports = None if import_id is None else [import_id]
    new = [
        AddedFilm(user=user, item_id=item, added_by_imports=imports) for item in sorted(item_ids - had.keys())
    ]
    if new and _films_of(user).count() + len(new) > MOST_PER_MEMBER:
        raise InputError(
            _("You can add %(most)s films that no editor has reviewed.") % {"most": f"{MOST_PER_MEMBER:,}"}
        )
    AddedFilm.objects.bulk_create(new)
    again = [had[item] for item in item_ids & had.keys() if had[item].added_by_imports]
    for row in again:
        row.added_by_imports = imports and sorted({*(row.added_by_imports or ()), *imports})
    AddedFilm.objects.bulk_update(again, ["added_by_imports"], batch_size=300)


def _find_or_make(films: Sequence[Facts]) -> list[Item]:
    """By any id; then by title and year, unless an id differs. The new ones are not saved yet."""
    by_key: dict[Any, list[Item]] = defaultdict(list)

    def keys(item: Item) -> list[Any]:
        ids = [(name, number) for name in IDS if (number := getattr(item, name))]
        return [*ids, *((title or item.title, item.year) for title in item.search_text.split("\n"))]

    wanted = [Item(awaits_review=True, private=True) for _ in films]
    for item, given in zip(wanted, films, strict=True):
        facts.fill_fields(item, given)
    candidates, aliases = Item.objects.order_by("-rating_count", "pk"), ItemAlias.objects.all()
    if len(films) * len(IDS) < IN_VALUES // 2:
        near = Q(year__in={item.year for item in wanted}) | Q(
            sort_title__in={item.sort_title for item in wanted}
        )
        for name in IDS:
            near |= Q(**{f"{name}__in": {getattr(item, name) for item in wanted}})
        aliases = aliases.filter(key__in=[imdb_alias(item.imdb_number or 0) for item in wanted])
        candidates = candidates.filter(near | Q(pk__in=aliases.values("item")))
    known = {item.pk: item for item in candidates}
    for item in known.values():
        for key in keys(item):
            by_key[key].append(item)
    merged = dict(aliases.values_list("key", "item"))

    found = []
    for item in wanted:
        same = (
            other
            for key in keys(item)
            for other in by_key[key]
            if key[0] in facts.UNIQUE_IDS or _agree(item, other)
        )
        match = known.get(merged.get(imdb_alias(item.imdb_number or 0), 0)) or next(same, item)
        for key in keys(item) if match is item else ():
            by_key[key].append(item)
        found.append(match)
    return found


def _agree(item: Item, other: Item) -> bool:
    """Exports and catalogues often disagree on a TMDB id, so it decides only where nothing better can."""
    for name in IDS:
        if (ours := getattr(item, name)) and (theirs := getattr(other, name)):
            return ours == theirs
    return True
