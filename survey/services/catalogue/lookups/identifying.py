"""Which of Wikidata's films each of ours is. In doubt, none."""

from collections.abc import Sequence

from recommender.titles.normalising import fold
from survey.models import Item
from survey.services.catalogue import facts
from survey.services.catalogue.lookups import entities, wikidata
from survey.services.catalogue.lookups.client import Client
from survey.services.catalogue.lookups.entities import Entity

HITS, MOST_NAMESAKES = 30, 20


def identify(client: Client, items: Sequence[Item]) -> dict[int, Entity]:
    """By film id. A film is matched by an id of its own, or else by its title and year."""
    unnumbered = [item for item in items if not item.wikidata_number]
    imdb_ids = [item.imdb_id for item in unnumbered if item.imdb_id]
    tmdb_ids = [str(item.tmdb_id) for item in unnumbered if item.tmdb_id and not item.imdb_id]
    numbers = [item.wikidata_number for item in items if item.wikidata_number]
    numbers += wikidata.having(client, entities.IMDB, imdb_ids)
    numbers += wikidata.having(client, entities.TMDB, tmdb_ids)
    films = wikidata.films(client, numbers)
    found = {item.pk: film for item in items if (film := _by_id(item, films))}
    rest = [item for item in unnumbered if item.pk not in found and item.year and not facts.is_untitled(item)]
    return found | _by_title(client, rest)


def _by_id(item: Item, films: dict[int, Entity]) -> Entity | None:
    if item.wikidata_number:
        film = films.get(item.wikidata_number)
        return film if film and _has_no_other_id(item, film) else None
    if item.imdb_number:
        return _only([film for film in films.values() if item.imdb_number in film.imdb_numbers])
    # Data sets hold outdated TMDB ids, and ids of series that are also the ids of other films.
    same = [film for film in films.values() if item.tmdb_id in film.tmdb_ids]
    return _only([film for film in same if item.year in film.years or is_called(item, film.titles)])


def _by_title(client: Client, items: Sequence[Item]) -> dict[int, Entity]:
    hits = {item.pk: wikidata.titled(client, item.title, HITS) for item in items}
    # Titles first, since they are a hundredth of the size of the claims.
    titles = wikidata.titles(client, [number for numbers in hits.values() for number in numbers])
    namesakes = {
        item: [number for number in hits[item.pk] if is_called(item, titles.get(number, []))]
        for item in items
    }
    # Of so common a title, the search may not have shown every film.
    namesakes = {item: numbers for item, numbers in namesakes.items() if len(numbers) <= MOST_NAMESAKES}
    films = wikidata.films(client, [number for numbers in namesakes.values() for number in numbers])
    found = {}
    for item, numbers in namesakes.items():
        possible = [films[number] for number in numbers if number in films]
        # Catalogues often differ by a year, so a namesake of the year before or after leaves a doubt.
        near = [film for film in possible if any(abs(year - (item.year or 0)) <= 1 for year in film.years)]
        film = _only([film for film in near if _has_no_other_id(item, film)])
        if film and item.year in film.years:
            found[item.pk] = film
    return found


def is_called(item: Item, titles: list[str]) -> bool:
    return (fold(item.title) or item.title) in (fold(title) or title for title in titles)


def _has_no_other_id(item: Item, film: Entity) -> bool:
    if item.imdb_number and film.imdb_numbers:
        return item.imdb_number in film.imdb_numbers
    return bool(item.wikidata_number) or not (item.tmdb_id and film.tmdb_ids) or item.tmdb_id in film.tmdb_ids


def _only(films: list[Entity]) -> Entity | None:
    return films[0] if len({film.number for film in films}) == 1 else None
