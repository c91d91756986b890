"""Which of a data set's films the site already has."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from recommender.dataset import Catalogue, Dataset
from recommender.titles import normalising
from survey.models import Item, ItemAlias
from survey.models.catalogue.films import imdb_alias, title_alias
from survey.services.catalogue.facts import FIELDS, Facts

_UNUSED_IDS = 2**30  # stand-ins for rows still to be made start here


@dataclass(frozen=True)
class Match:
    incoming: Item  # unsaved, as the data set describes it
    existing: Item | None
    alias: str
    facts: Facts


def film_name(film: Item) -> tuple[str, int | None]:
    return film.search_text.partition("\n")[0] or film.title, film.year


def match_films(data: Dataset) -> list[Match]:
    """By IMDb id; then as an earlier import named them; then by title and year, unless IMDb ids differ.

    A member's film is also found by its TMDB id, which may be all that it has in common with the data set's.
    Of several namesakes, the site's film is taken to be the most rated.
    """
    items = {item.pk: item for item in Item.objects.order_by("pk")}
    aliases = {key: items[pk] for key, pk in ItemAlias.objects.values_list("key", "item") if pk in items}
    aliases |= {imdb_alias(item.imdb_number): item for item in items.values() if item.imdb_number}
    namesakes = defaultdict(list)
    for item in items.values():
        for title in dict.fromkeys(item.search_text.split("\n")):
            namesakes[title or item.title, item.year].append(item)

    by_tmdb_id = {item.tmdb_id: item for item in items.values() if item.tmdb_id and item.awaits_review}

    catalogue = data.catalogue
    described = _describe(catalogue)
    incoming = [_new_film(catalogue, position, facts) for position, facts in enumerate(described)]
    by_id = [aliases.get(imdb_alias(film.imdb_number or 0)) for film in incoming]
    taken = {item.pk for item in by_id if item}
    # Two films of one title and year stay two films, told apart by their order.
    seen: Counter[tuple[str, int | None]] = Counter()
    title_aliases = []
    for name in map(film_name, incoming):
        seen[name] += 1
        title_aliases.append(title_alias(name, seen[name]))

    matches = {}
    for position in np.argsort(-data.profiles.item_counts, kind="stable").tolist():
        film, existing, alias = incoming[position], by_id[position], title_aliases[position]
        if existing is None:
            similar = filter(None, [by_tmdb_id.get(film.tmdb_id or 0), *namesakes[film_name(film)]])
            candidates = [
                *filter(None, [aliases.get(alias)]),
                *(item for item in similar if item.pk not in taken),
            ]
            existing = next((item for item in candidates if not _differ(film, item)), None)
            taken.update([existing.pk] if existing else [])
        alias = imdb_alias(film.imdb_number) if film.imdb_number else alias
        matches[position] = Match(film, existing, alias, described[position])
    return [matches[position] for position in range(len(incoming))]


def film_ids(matches: list[Match]) -> np.ndarray:
    """The site's id for each film, or a stand-in."""
    return with_stand_ins([match.existing.pk if match.existing else -1 for match in matches])


def with_stand_ins(ids: list[int] | np.ndarray) -> np.ndarray:
    """Each -1 becomes a number that no row has."""
    known = np.array(ids, np.int64)
    return np.where(known < 0, _UNUSED_IDS + np.arange(len(known)), known)


def _differ(film: Item, item: Item) -> bool:
    return bool(film.imdb_number and item.imdb_number)


def _describe(catalogue: Catalogue) -> list[Facts]:
    """Without genres and keywords, which are linked in bulk."""

    def of(column: Any, position: int) -> Any:
        return column[position] if len(column) else ()

    films, imdb_numbers = [], set()
    for position, source_title in enumerate(catalogue.titles):
        title, others = (
            (source_title, catalogue.other_titles[position])
            if catalogue.other_titles
            else normalising.display_titles(source_title)
        )
        number = int(catalogue.imdb_ids[position])
        film = Facts(
            title=title,
            other_titles=others,
            year=int(catalogue.years[position]) or None,
            # Where a data set gives two films one IMDb id, merging them would merge their ratings.
            imdb_number=number if number and number not in imdb_numbers else None,
            tmdb_id=int(catalogue.tmdb_ids[position]) or None,
            page_url=catalogue.page_urls[position],
            image_url=catalogue.image_urls[position],
            directors=of(catalogue.directors, position),
            cast=of(catalogue.cast, position),
            countries=of(catalogue.countries, position),
            runtime=of(catalogue.runtimes, position) or None,
            fame=float(catalogue.fame[position]) or None if len(catalogue.fame) else None,
            acclaim=float(catalogue.acclaim[position]) or None if len(catalogue.acclaim) else None,
        )
        imdb_numbers.add(number)
        films.append(film)
    return films


def _new_film(catalogue: Catalogue, position: int, facts: Facts) -> Item:
    film = Item(
        title=facts.title,
        other_titles="\n".join(facts.other_titles),
        countries="\n".join(facts.countries),
        retired=bool(catalogue.retired and catalogue.retired[position]),
        **{name: getattr(facts, name) for name in FIELDS},
    )
    film.fold_titles()
    return film
