"""The questions that the site asks of Wikidata."""

import re
from collections.abc import Iterable, Sequence
from textwrap import shorten

from recommender.readers.tables.cells import MAX_EXTERNAL_ID
from survey.models.catalogue.films import TAG_LENGTH
from survey.services.catalogue.lookups import entities
from survey.services.catalogue.lookups.client import Client
from survey.services.catalogue.lookups.entities import Entity, dig, each, number_in
from survey.services.operations.bulk import chunks

LONGEST_SEARCH = 300  # characters, keywords included
MOST_IDS, FILMS_PER_READ = 50, 15  # a film's claims take 100 to 200 KB
IDS_PER_SEARCH = 15
_SYNTAX = re.compile(r'["“”:*?~\\!|&()<>{}\[\]^/+=]|(?<!\w)-')


def titled(client: Client, text: str, most: int) -> list[int]:
    """Films that match the words, the best first. Nothing in them is taken as the search's syntax."""
    only_films = _statements(entities.INSTANCE_OF, [f"Q{number}" for number in entities.FILM_CLASSES])
    words = _SYNTAX.sub(" ", entities.plain_text(text)).lower()
    words = shorten(words, LONGEST_SEARCH - len(only_films) - 1, placeholder="")
    return _search(client, f"{words} {only_films}", most) if re.search(r"\w", words) else []


def having(client: Client, name: str, ids: Sequence[str]) -> list[int]:
    """The entities that have any of these ids of another catalogue's."""
    searches = (_statements(name, some) for some in chunks(ids, IDS_PER_SEARCH))
    return [number for search in searches for number in _search(client, search, MOST_IDS)]


def films(client: Client, numbers: Iterable[int]) -> dict[int, Entity]:
    """By the number asked for, which for a merged entity is not its own. What is no film is left out."""
    found = _read(client, numbers, "labels|aliases|claims|sitelinks", FILMS_PER_READ)
    return {number: entity for number, entity in found.items() if entity.is_film and entity.titles}


def titles(client: Client, numbers: Iterable[int]) -> dict[int, list[str]]:
    found = _read(client, numbers, "labels|aliases", MOST_IDS)
    return {number: entity.titles for number, entity in found.items()}


def labels(client: Client, numbers: Iterable[int]) -> dict[int, str]:
    found = _read(client, numbers, "labels", MOST_IDS)
    return {number: entity.label for number, entity in found.items() if 0 < len(entity.label) <= TAG_LENGTH}


def _statements(name: str, values: Iterable[str]) -> str:
    return "haswbstatement:" + "|".join(f"{name}={value}" for value in values)


def _search(client: Client, search: str, most: int) -> list[int]:
    answer = client.wikidata(action="query", list="search", srsearch=search, srlimit=most, srprop="")
    numbers = (number_in(dig(hit, "title"), "Q") for hit in each(dig(answer, "query", "search"))[:most])
    return list(filter(None, numbers))


def _read(client: Client, numbers: Iterable[int], props: str, at_once: int) -> dict[int, Entity]:
    found = {}
    possible = (number for number in dict.fromkeys(numbers) if number <= MAX_EXTERNAL_ID)
    for some in chunks(possible, at_once):
        while some:
            answer = client.wikidata(
                action="wbgetentities",
                ids="|".join(f"Q{number}" for number in some),
                props=props,
                languages="|".join(entities.LANGUAGES),
                sitefilter="enwiki",
            )
            # One id that never existed fails the whole request.
            if (unknown := number_in(dig(answer, "error", "id"), "Q")) not in some:
                break
            some = [number for number in some if number != unknown]
        given = answer.get("entities")
        listed = given.values() if isinstance(given, dict) else ()
        merged = {number_in(dig(entity, "redirects", "from"), "Q"): entity for entity in listed}
        for number in some:
            entity = dig(given, f"Q{number}") or merged.get(number) or {}
            if (own := number_in(dig(entity, "id"), "Q")) and "missing" not in entity:
                found[number] = Entity(own, entity)
    return found
