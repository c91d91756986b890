"""What an editor might want to merge."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Count, Model, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from recommender.titles import duplicates
from survey.models import Genre, Item, Rating, Tag, TaggedItem, Tagging
from survey.services.catalogue import search

NEAREST = 10  # of the search's matches for a title


@dataclass(frozen=True)
class Spelling:
    name: str
    pk: int | None  # None for a genre that is no tag too
    uses: int
    is_genre: bool


def count_of(model: type[Model], key: str) -> Coalesce:
    """An annotation that, unlike a join, is worked out only for the rows on the page."""
    rows = model._default_manager.filter(**{key: OuterRef("pk")}).order_by().values(key)
    return Coalesce(Subquery(rows.annotate(count=Count("*")).values("count")), 0)


def count_ratings(films: Collection[Any]) -> None:
    """Give each film `rated`, the number of all its ratings: `rating_count` leaves out private ones.

    In one pass, because ratings have no index by film.
    """
    rows = Rating.objects.filter(item__in=[film.pk for film in films]).order_by().values_list("item")
    counts = dict(rows.annotate(Count("pk")))
    for film in films:
        film.rated = counts.get(film.pk, 0)


def duplicate_films(among: QuerySet[Item] | None = None) -> list[tuple[duplicates.Likeness, int, int]]:
    """Why, and the two films' ids."""
    columns = ("pk", "title", "other_titles", "year", "imdb_number", "tmdb_id")
    rows = list((Item.objects if among is None else among).order_by("pk").values_list(*columns))
    films = [duplicates.Film([title, *others.splitlines()], *rest) for _, title, others, *rest in rows]
    return [(why, rows[one][0], rows[other][0]) for why, one, other in duplicates.duplicate_films(films)]


def duplicates_of(films: Sequence[Item]) -> dict[int, list[tuple[duplicates.Likeness, Item]]]:
    """By id, for a few films. Each is compared with its namesakes and with what a search for it finds."""
    ids = [film.pk for film in films]
    for film in films:
        found = search.matches(film.title)
        ids += found.ids[np.argsort(-found.relevance, kind="stable")[:NEAREST]].tolist()
    near = Q(pk__in=ids) | Q(sort_title__in={film.sort_title for film in films})
    pairs = duplicate_films(Item.objects.filter(near | Q(tmdb_id__in={film.tmdb_id for film in films})))
    pairs = sorted([*pairs, *((why, other, one) for why, one, other in pairs)])
    twins = Item.objects.in_bulk({other for _why, _one, other in pairs})
    return {
        film.pk: [(why, twins[other]) for why, one, other in pairs if one == film.pk and other in twins]
        for film in films
    }


def synonyms() -> list[list[str]]:
    """Groups of names. Genres take part, since they count as tags; hidden tags do not."""
    hidden = Tag.objects.filter(status=Tag.Status.HIDDEN)
    tags = set(Tag.objects.exclude(status=Tag.Status.HIDDEN).values_list("name", flat=True))
    genres = set(Genre.objects.exclude(tag__in=hidden.values("name")).values_list("tag", flat=True))
    return [group for group in duplicates.synonyms(sorted(tags | genres)) if tags.intersection(group)]


def describe(groups: list[list[str]]) -> list[list[Spelling]]:
    """Each with the best name to keep first: a genre's, or else the most used."""
    genres = set(Genre.objects.values_list("tag", flat=True))
    tags = Tag.objects.filter(name__in={name for group in groups for name in group})
    rows = tags.values_list("name", "pk", count_of(TaggedItem, "tag") + count_of(Tagging, "tag"))
    known = {name: (pk, uses) for name, pk, uses in rows}
    return [
        sorted(
            (Spelling(name, *known.get(name, (None, 0)), name in genres) for name in group),
            key=lambda spelling: (not spelling.is_genre, -spelling.uses),
        )
        for group in groups
    ]
