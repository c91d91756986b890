"""Which of the films that a member brings the site already has, private ones included."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.db.models import Q

from survey.models import Item, ItemAlias
from survey.models.catalogue.films import imdb_alias, title_alias, wikidata_alias
from survey.services.catalogue import facts
from survey.services.catalogue.facts import Facts
from survey.services.operations.bulk import IN_VALUES, as_subquery

IDS = ("imdb_number", "wikidata_number", "tmdb_id")
KEY_FIELDS = ("title", "search_text", "year", *IDS)
FEW = IN_VALUES // (2 * len(KEY_FIELDS))  # so few films can be named in one query

Key = tuple[str, int | None]


def find_or_make(films: Sequence[Facts]) -> list[Item]:
    """By any id; then by title and year, unless an id differs. The new ones are not saved yet."""
    wanted = [Item(awaits_review=True, private=True) for _ in films]
    for item, given in zip(wanted, films, strict=True):
        facts.fill_fields(item, given)
    by_key = _known(wanted)
    found = []
    for item, given in zip(wanted, films, strict=True):
        same = (
            other
            for key in _keys_of(item)
            for other in by_key[key]
            if key[0] in facts.UNIQUE_IDS or _agree(item, other)
        )
        match = next(same, item)
        if match.pk is None:
            # A film that is listed twice gets the facts of both, but for an id that another film has.
            taken: dict[str, Any] = {name: None for name in IDS if by_key[name, getattr(given, name)]}
            if match is not item:
                facts.fill_fields(match, replace(given, **taken))
            for key in _keys_of(match):
                by_key[key] += [] if any(match is other for other in by_key[key]) else [match]
        found.append(match)
    return found


def _known(wanted: list[Item]) -> dict[Key, list[Item]]:
    """The site's films that share a key with these, the most rated first."""
    films, aliases = Item.objects.all(), ItemAlias.objects.all()
    keys = {key for item in wanted for key in _keys_of(item)}
    former = {_alias(key): key for key in keys}
    if len(wanted) <= FEW:
        years = {item.year for item in wanted}
        near = Q(year__in=years) | Q(year=None) if None in years else Q(year__in=years)
        for name in IDS:
            near |= Q(**{f"{name}__in": {getattr(item, name) for item in wanted}})
        films, aliases = films.filter(near), aliases.filter(key__in=former)
    merged = {former[key]: pk for key, pk in aliases.values_list("key", "item") if key in former}
    ids = [pk for pk, *fields in films.values_list("pk", *KEY_FIELDS) if keys.intersection(_keys(*fields))]
    known = Item.objects.filter(pk__in=as_subquery(np.array([*ids, *merged.values()], np.int64)))
    by_key: dict[Key, list[Item]] = defaultdict(list)
    by_id = known.order_by("private", "-rating_count", "pk").in_bulk()
    for item in by_id.values():
        for key in _keys_of(item):
            by_key[key].append(item)
    for key, pk in merged.items():
        by_key[key] += [by_id[pk]] if pk in by_id else []
    return by_key


def _alias(key: Key) -> str:
    """What a merge left in place of a film with that key."""
    of_id = {"imdb_number": imdb_alias, "wikidata_number": wikidata_alias}.get(key[0])
    return of_id(key[1] or 0) if of_id else title_alias(key, 1)


def _keys_of(item: Item) -> list[Key]:
    return _keys(*(getattr(item, name) for name in KEY_FIELDS))


def _keys(title: str, search_text: str, year: int | None, *ids: int | None) -> list[Key]:
    keys: list[Key] = [(name, number) for name, number in zip(IDS, ids, strict=True) if number]
    return keys + [(folded or title, year) for folded in search_text.split("\n")]


def _agree(item: Item, other: Item) -> bool:
    """Exports and catalogues often disagree on a TMDB id, so it decides only where nothing better can."""
    for name in IDS:
        if (ours := getattr(item, name)) and (theirs := getattr(other, name)):
            return ours == theirs
    return True
