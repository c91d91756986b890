"""A data set's films, genres and keywords."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db import models, transaction
from django.db.models import Exists, OuterRef, Q

from recommender.dataset import Catalogue, Dataset
from recommender.maths.sparse import cell_rows
from recommender.progress import Progress
from recommender.shelf_notes import is_shelf_note
from recommender.titles import normalising
from survey.models import Genre, GenredItem, Item, ItemAlias, Tag, TaggedItem, Tagging
from survey.models.catalogue.spellings import tag_respellings
from survey.services.catalogue import facts, member_films
from survey.services.catalogue.data_sets.matching import Match
from survey.services.catalogue.facts import Facts, known_genres, known_tags
from survey.services.engine import changes
from survey.services.operations import bulk

FILMS_PER_BATCH = 500

Links = tuple[np.ndarray, np.ndarray]  # the ids of films, and of their genres or tags


@dataclass(frozen=True)
class ImportedCatalogue:
    item_ids: np.ndarray  # the site's id for each position
    tag_ids: np.ndarray
    added: int
    links_added: int
    shelf_notes: int


def import_catalogue(
    data: Dataset, matches: list[Match], progress: Progress, little_known: Sequence[Any]
) -> ImportedCatalogue:
    catalogue = data.catalogue
    is_known = ~np.isin(catalogue.ids, little_known)
    for batch in bulk.batches(len(matches), FILMS_PER_BATCH):
        _save_films(matches[batch], is_known[batch])
        progress("Importing films", batch.stop, len(matches))
    item_ids = np.array([(match.existing or match.incoming).pk for match in matches], np.int64)

    Genre.objects.bulk_create(new_genres(data), ignore_conflicts=True)
    notes = new_shelf_notes(data)
    _hide(notes)
    wanted = new_tags(data)
    for batch in bulk.batches(len(wanted)):
        Tag.objects.bulk_create([Tag(name=name) for name in wanted[batch]], ignore_conflicts=True)

    genre_ids, tag_ids = label_ids(data)
    genres, keywords = new_links(catalogue, item_ids, genre_ids, tag_ids)
    links = _link(GenredItem, "genre_id", *genres, progress) + _link(
        TaggedItem, "tag_id", *keywords, progress
    )

    # After the keywords, so that these keep their order.
    credited = [(match.existing or match.incoming, match.facts) for match in matches]
    credited = [
        (item, given) for item, given in credited if (given.directors or given.cast) and not item.edited
    ]
    for batch in bulk.batches(len(credited), FILMS_PER_BATCH):
        with transaction.atomic():
            if facts.link(credited[batch]):
                changes.catalogue_changed(at_once=False)
        progress("Importing credits", batch.stop, len(credited))
    return ImportedCatalogue(
        item_ids, tag_ids, sum(match.existing is None for match in matches), links, len(notes)
    )


def label_ids(data: Dataset) -> list[np.ndarray]:
    """For each of its tags, the id of the site's genre and of the site's tag of that name, or -1."""
    known = known_genres(), known_tags()
    return [np.array([ids.get(tag, -1) for tag in data.catalogue.tags], np.int64) for ids in known]


def new_tags(data: Dataset) -> list[str]:
    return sorted(_used_tags(data) - known_tags().keys())


def new_shelf_notes(data: Dataset) -> list[str]:
    """Those to hide. One that an editor has reviewed, or has shown again since an import, is left alone."""
    is_settled = (
        ~Q(status=Tag.Status.UNREVIEWED)
        | Exists(TaggedItem.objects.filter(tag=OuterRef("pk")))
        | Exists(Tagging.objects.filter(tag=OuterRef("pk"), user__source__isnull=False))
    )
    notes = set(filter(is_shelf_note, _used_tags(data))) - tag_respellings().keys()
    for some in bulk.chunks(notes):
        notes -= set(Tag.objects.filter(is_settled, name__in=some).values_list("name", flat=True))
    return sorted(notes)


def _used_tags(data: Dataset) -> set[str]:
    used = np.union1d(data.catalogue.keywords.indices, data.profiles.taggings.tags).tolist()
    return {data.catalogue.tags[tag] for tag in used}


def _hide(names: list[str]) -> None:
    for some in bulk.chunks(names):
        with transaction.atomic():
            Tag.objects.bulk_create([Tag(name=name) for name in some], ignore_conflicts=True)
            Tag.objects.filter(name__in=some).update(status=Tag.Status.HIDDEN)
            changes.catalogue_changed(at_once=False)


def new_genres(data: Dataset) -> list[Genre]:
    known = known_genres()
    return [Genre(tag=tag, name=name) for tag, name in data.catalogue.genre_names.items() if tag not in known]


def new_links(
    catalogue: Catalogue, item_ids: np.ndarray, genre_ids: np.ndarray, tag_ids: np.ndarray
) -> tuple[Links, Links]:
    """The genres and the keywords that the site's films lack. A film that an editor has saved gets none."""
    genres, (films, keywords) = catalogue.genres, catalogue.keyword_cells()
    return (
        _missing(GenredItem, "genre_id", item_ids[cell_rows(genres)], genre_ids[genres.indices]),
        _missing(TaggedItem, "tag_id", item_ids[films], tag_ids[keywords]),
    )


def _missing(model: type[models.Model], column: str, items: np.ndarray, targets: np.ndarray) -> Links:
    """In their order, and once each: merging makes several of a data set's links the same."""
    (edited,) = bulk.read_columns(Item.objects.filter(edited=True), id=np.int64)
    stored = bulk.read_columns(model._default_manager.all(), **{"item_id": np.int64, column: np.int64})
    keys, first = np.unique(bulk.pair_keys(items, targets), return_index=True)
    new = np.sort(first[~np.isin(keys, bulk.pair_keys(*stored)) & ~np.isin(items[first], edited)])
    return items[new], targets[new]


@transaction.atomic
def _save_films(matches: list[Match], is_known: np.ndarray) -> None:
    added = Item.objects.bulk_create([match.incoming for match in matches if match.existing is None])
    waiting = [
        (item, match.facts)
        for match, may_show in zip(matches, is_known, strict=True)
        if (item := match.existing) and item.awaits_review and (may_show or not item.private)
    ]
    if waiting:
        _adopt(waiting)
    known = [(match.existing, match.facts) for match in matches if match.existing]
    completed = facts.fill([(item, replace(given, directors=(), cast=())) for item, given in known])
    ItemAlias.objects.bulk_create(
        [
            ItemAlias(key=match.alias, item=match.existing or match.incoming)
            for match in matches
            if not match.incoming.imdb_number
        ],
        ignore_conflicts=True,
    )
    if added or completed:
        changes.catalogue_changed(at_once=False)


def _adopt(films: list[tuple[Item, Facts]]) -> None:
    """Members' films become the catalogue's, under the data set's title. Search still finds the member's."""
    for item, given in films:
        if not item.edited and item.title != given.title:
            names = [*item.other_titles.splitlines(), *([] if facts.is_untitled(item) else [item.title])]
            others = [name for name in names if normalising.fold(name) != normalising.fold(given.title)]
            item.title, item.other_titles = given.title, "\n".join(others)
            item.save(update_fields=["title", "other_titles", "search_text", "sort_title"])
    member_films.approve(Item.objects.filter(pk__in=[item.pk for item, _ in films]))


def _link(
    model: type[models.Model], column: str, items: np.ndarray, targets: np.ndarray, progress: Progress
) -> int:
    for batch in bulk.batches(len(items)):
        with transaction.atomic():
            bulk.insert(model, {"item_id": items[batch], column: targets[batch]}, unique=("item_id", column))
            changes.catalogue_changed(at_once=False)
        progress(f"Importing {column.removesuffix('_id')}s", batch.stop, len(items))
    return len(items)
