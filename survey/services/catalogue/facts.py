"""What an export, a data set or a lookup says of a film. It fills gaps, and never replaces anything."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Model

from recommender.dataset import PEOPLE_AS_TAGS, fold_tag
from recommender.titles import normalising
from survey.models import Credit, Genre, GenredItem, Item, Tag, TaggedItem
from survey.models.catalogue.films import TAG_LENGTH
from survey.models.catalogue.spellings import genre_respellings, tag_respellings
from survey.services.operations import bulk

UNIQUE_IDS = ("imdb_number", "wikidata_number")
FIELDS = ("year", "tmdb_id", "runtime", "fame", "acclaim", "page_url", "image_url", *UNIQUE_IDS)


@dataclass(frozen=True)
class Facts:
    """Whoever makes one has checked that its values fit the film's fields."""

    title: str = ""
    year: int | None = None
    imdb_number: int | None = None
    tmdb_id: int | None = None
    wikidata_number: int | None = None
    other_titles: Sequence[str] = ()
    genres: Sequence[str] = ()  # one that the site lacks becomes a tag
    tags: Sequence[str] = ()
    directors: Sequence[str] = ()  # they and the lead cast are tags too, so that the models know of them
    cast: Sequence[str] = ()
    countries: Sequence[str] = ()
    runtime: int | None = None
    synopsis: str = ""
    synopsis_url: str = ""
    fame: float | None = None
    acclaim: float | None = None
    page_url: str = ""
    image_url: str = ""


def is_untitled(item: Item) -> bool:
    """A film that was added by its id alone goes by that id until its title is known."""
    return item.title in ("", item.imdb_id, item.wikidata_id)


def fill_fields(item: Item, facts: Facts) -> set[str]:
    """Change the instance only, and name the fields that changed."""
    found: dict[str, Any] = {name: getattr(facts, name) for name in FIELDS}
    found["countries"] = "\n".join(facts.countries)
    if not item.synopsis:
        found |= {"synopsis": facts.synopsis, "synopsis_url": facts.synopsis_url}
    changed = {name: value for name, value in found.items() if value and not getattr(item, name)}
    if facts.title and is_untitled(item):
        changed["title"] = facts.title
    vars(item).update(changed)
    item.title = item.title or item.imdb_id or item.wikidata_id or ""
    names = [item.title, *item.other_titles.splitlines()]
    known = set(map(normalising.fold, names))
    offered = {normalising.fold(name): name for name in (facts.title, *facts.other_titles) if name}
    if new_names := [name for folded, name in offered.items() if folded not in known]:
        changed["other_titles"] = item.other_titles = "\n".join(names[1:] + new_names)
    item.fold_titles()
    return {*changed, "search_text", "sort_title"} if changed else set()


def fill(films: Sequence[tuple[Item, Facts]]) -> bool:
    """For saved films, in a transaction. Returns whether any changed; none that an editor has saved does."""
    films, changed = [(item, facts) for item, facts in films if not item.edited], False
    for item, facts in films:
        fields = fill_fields(item, facts)
        for name in fields.intersection(UNIQUE_IDS):
            if Item.objects.filter(**{name: getattr(item, name)}).exists():  # a duplicate, for an editor
                setattr(item, name, None)
                fields.remove(name)
        if fields:
            item.save(update_fields=fields)
            changed = True
    return link(films) | changed


def link(films: Sequence[tuple[Item, Facts]]) -> bool:
    """Add their genres and tags, and the credits of each role that has none. Returns whether any is new."""
    genre_ids, credits = known_genres(), []
    credited = _pairs(Credit, "role", [item.pk for item, _ in films])
    genres: dict[tuple[int, int], None] = {}
    tags: dict[tuple[int, str], None] = {}
    for item, facts in films:
        names = [fold_tag(name) for name in facts.genres]
        genres |= {(item.pk, genre_ids[name]): None for name in names if name in genre_ids}
        names = [*(name for name in names if name not in genre_ids), *map(fold_tag, facts.tags)]
        for role, people in ((Credit.Role.DIRECTOR, facts.directors), (Credit.Role.CAST, facts.cast)):
            if people and (item.pk, role) not in credited:
                credited.add((item.pk, role))
                credits += credits_of(item, role, people)
                names += map(fold_tag, people[:PEOPLE_AS_TAGS])
        tags |= {(item.pk, name): None for name in names if 0 < len(name) <= TAG_LENGTH}
    Credit.objects.bulk_create(credits, ignore_conflicts=True)
    tag_ids = _tag_ids({name for _, name in tags})
    keywords = dict.fromkeys((item, tag_ids[name]) for item, name in tags)
    return _add(GenredItem, "genre_id", genres) | _add(TaggedItem, "tag_id", keywords) | bool(credits)


def credits_of(item: Item, role: str, people: Iterable[str]) -> list[Credit]:
    names: dict[str, str] = {}
    for name in people:
        names.setdefault(normalising.fold(name)[:TAG_LENGTH], name[:TAG_LENGTH])
    return [Credit(item=item, role=role, name=name, folded_name=key) for key, name in names.items() if key]


def known_tags() -> dict[str, int]:
    """Ids by name, present or former."""
    ids = dict(Tag.objects.values_list("name", "pk"))
    return ids | {old: ids[new] for old, new in tag_respellings().items() if new in ids}


def known_genres() -> dict[str, int]:
    ids = dict(Genre.objects.values_list("tag", "pk"))
    return ids | {old: ids[new] for old, new in genre_respellings().items() if new in ids}


def _tag_ids(names: set[str]) -> dict[str, int]:
    ids = known_tags() if names else {}
    if new := sorted(names - ids.keys()):
        Tag.objects.bulk_create([Tag(name=name) for name in new], ignore_conflicts=True)
        return known_tags()
    return ids


def _pairs(model: type[Model], column: str, item_ids: list[int]) -> set[tuple[int, Any]]:
    films = bulk.as_subquery(np.array(item_ids, np.int64))
    return set(model._default_manager.filter(item__in=films).values_list("item", column))


def _add(model: type[Model], column: str, wanted: Mapping[tuple[int, int], None]) -> bool:
    """In the order given, which is that of relevance."""
    stored = _pairs(model, column, sorted({item for item, _ in wanted}))
    if new := [pair for pair in wanted if pair not in stored]:
        items, others = np.array(new, np.int64).T
        bulk.insert(model, {"item_id": items, column: others}, ["item_id", column])
    return bool(new)
