"""Which of a data set's films the site already has."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from recommender.dataset import Catalogue
from recommender.titles import normalising
from survey.models import Item, ItemAlias
from survey.models.catalogue.films import TITLE_LENGTH, imdb_alias

_UNUSED_IDS = 2**30  # stand-ins for rows still to be made start here


@dataclass(frozen=True)
class Match:
    incoming: Item  # unsaved, as the data set describes it
    existing: Item | None
    alias: str


def film_name(film: Item) -> tuple[str, int | None]:
    return film.search_text.partition("\n")[0] or film.title, film.year


def title_alias(name: tuple[str, int | None], place: int) -> str:
    """`place` counts a data set's films of that title and year, from 1."""
    return f"title|{name[0][:TITLE_LENGTH]}|{name[1]}|{place}"


def match_films(catalogue: Catalogue) -> list[Match]:
    """By IMDb id; then as an earlier import named them; then by title and year, unless IMDb ids differ."""
    items = {item.pk: item for item in Item.objects.order_by("pk")}
    aliases = {key: items[pk] for key, pk in ItemAlias.objects.values_list("key", "item") if pk in items}
    aliases |= {imdb_alias(item.imdb_number): item for item in items.values() if item.imdb_number}
    namesakes = defaultdict(list)
    for item in items.values():
        for title in dict.fromkeys(item.search_text.split("\n")):
            namesakes[title or item.title, item.year].append(item)

    incoming = _describe(catalogue)
    by_id = [aliases.get(imdb_alias(film.imdb_number or 0)) for film in incoming]
    taken = {item.pk for item in by_id if item}
    seen: Counter[tuple[str, int | None]] = Counter()
    matches = []
    for film, existing in zip(incoming, by_id, strict=True):
        # Two films of one title and year stay two films, told apart by their order.
        name = film_name(film)
        seen[name] += 1
        alias = title_alias(name, seen[name])
        if existing is None:
            known = aliases.get(alias)
            candidates = [*filter(None, [known]), *(item for item in namesakes[name] if item.pk not in taken)]
            existing = next((item for item in candidates if not _differ(film, item)), None)
            taken.update([existing.pk] if existing else [])
        matches.append(Match(film, existing, imdb_alias(film.imdb_number) if film.imdb_number else alias))
    return matches


def film_ids(matches: list[Match]) -> np.ndarray:
    """The site's id for each film, or a stand-in."""
    return with_stand_ins([match.existing.pk if match.existing else -1 for match in matches])


def with_stand_ins(ids: list[int] | np.ndarray) -> np.ndarray:
    """Each -1 becomes a number that no row has."""
    known = np.array(ids, np.int64)
    return np.where(known < 0, _UNUSED_IDS + np.arange(len(known)), known)


def _differ(film: Item, item: Item) -> bool:
    return bool(film.imdb_number and item.imdb_number)


def _describe(catalogue: Catalogue) -> list[Item]:
    films, imdb_numbers = [], set()
    for position, source_title in enumerate(catalogue.titles):
        title, others = (
            (source_title, catalogue.other_titles[position])
            if catalogue.other_titles
            else normalising.display_titles(source_title)
        )
        number = int(catalogue.imdb_ids[position])
        film = Item(
            title=title,
            other_titles="\n".join(others),
            year=int(catalogue.years[position]) or None,
            # Where a data set gives two films one IMDb id, merging them would merge their ratings.
            imdb_number=number if number and number not in imdb_numbers else None,
            tmdb_id=int(catalogue.tmdb_ids[position]) or None,
            page_url=catalogue.page_urls[position],
            image_url=catalogue.image_urls[position],
            retired=bool(catalogue.retired and catalogue.retired[position]),
        )
        film.fold_titles()
        imdb_numbers.add(number)
        films.append(film)
    return films
