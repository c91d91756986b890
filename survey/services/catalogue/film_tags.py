"""A film's tags, those that say most about it first."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import Count

from recommender.titles.normalising import fold
from survey.models import Item, TaggedItem
from survey.models.ratings import is_public
from survey.services.engine.cache import cached
from survey.services.engine.site import Site
from survey.services.ratings import own_tags

RARITY_FILMS = 2  # a tag on fewer films than this is more likely someone's note than a rare subject
LAST_PLACE = 0.5  # what a source's last keyword is worth, beside its first


class FilmTags(NamedTuple):
    telling: list[str]
    repeats: list[str]  # of its credits, countries or date


def by_relevance(item: Item) -> FilmTags:
    """Its public tags, without its genres, by ln(1 + votes) × ln(1 + films / n) × n / (n + RARITY_FILMS).

    n films carry the tag. Each person who put it on this film in public is one vote, and a keyword up to one.
    """
    site, known = Site.current(), _known_facts(item)
    votes = _keyword_votes(item, known)
    public = item.taggings.alias(public=is_public()).filter(public=True)
    for name, people in public.values_list("tag__name").annotate(Count("pk")):
        votes[name] = votes.get(name, 0) + people
    catalogue, counts = site.data.catalogue, _films_per_tag(site)

    def relevance(name: str) -> float:
        films = int(counts[catalogue.tag_positions[name]]) if name in catalogue.tag_positions else 0
        films = max(films, 1)  # the snapshot may lack this film
        rarity = math.log1p(len(catalogue) / films) * films / (films + RARITY_FILMS)
        return math.log1p(votes.get(name, 1)) * rarity

    tags = FilmTags([], [])
    for name in sorted(own_tags.of_film(item), key=relevance, reverse=True):
        (tags.repeats if fold(name) in known else tags.telling).append(name)
    return tags


def keyword_places(items: Sequence[Item]) -> dict[tuple[int, str], int]:
    """By film id and name, the order that their sources gave: a rough relevance, in one query for all."""
    keywords = TaggedItem.objects.filter(item__in=items).order_by("pk").values_list("item", "tag__name")
    return {keyword: place for place, keyword in enumerate(keywords)}


def _keyword_votes(item: Item, known: set[str]) -> dict[str, float]:
    """Earlier keywords count for more, unless they were merely stored in order of name or id."""
    keywords = TaggedItem.objects.filter(item=item).order_by("pk").values_list("tag__name", "tag")
    rows = [row for row in keywords if fold(row[0]) not in known]  # people's names are added afterwards
    is_sorted = rows in (sorted(rows), sorted(rows, key=lambda row: row[1]))
    step = 0 if is_sorted else (1 - LAST_PLACE) / (len(rows) - 1)
    return {name: 1 - step * place for place, (name, _) in enumerate(rows)}


def _known_facts(item: Item) -> set[str]:
    known = {credit.folded_name for credit in item.credits.all()} | set(map(fold, item.country_names))
    if item.year:
        decade = item.year // 10 * 10
        known |= {str(item.year), f"{decade}s", f"{decade % 100:02}s", f"made in the {decade}s"}
    return known


@cached(1, "film tags")
def _films_per_tag(site: Site) -> np.ndarray:
    return np.bincount(site.data.item_tags.indices, minlength=len(site.data.catalogue.tags))
