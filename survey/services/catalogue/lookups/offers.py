"""Wikidata's matches for a member's search. Nothing is stored or cached, so no search shows in another."""

import threading
from dataclasses import dataclass

from django.db.models import Q
from django.utils.translation import gettext as _

from recommender.titles import normalising
from survey.models import Item, ItemAlias, User
from survey.models.catalogue.films import imdb_alias
from survey.services.catalogue import adding
from survey.services.catalogue.facts import Facts
from survey.services.catalogue.lookups import client, describing, entities, identifying, trouble, wikidata
from survey.services.catalogue.lookups.client import Client, Paused
from survey.services.catalogue.lookups.entities import Entity
from survey.services.operations.fetching import NoAnswer
from survey.services.people import throttle

MOST_OFFERS = 10
SEARCHES = throttle.Limit("lookup", per_name=100, in_all=100)
_threads = threading.BoundedSemaphore(2)  # of a web process's four, so that pages always have some


class Unanswered(Exception):
    """Its words are for the member."""


@dataclass(frozen=True)
class Matches:
    new: list[Facts]
    known: list[Item]  # which the site has, perhaps under another title


def search(user: User, query: str) -> Matches:
    if not _threads.acquire(blocking=False):
        raise Unanswered(_("Wikidata is slow just now. Try again in a moment."))
    try:
        SEARCHES.count(throttle.Client(f"member {user.pk}"))
        with client.for_a_search() as asking:
            films = {film.number: film for film in wikidata.films(asking, _numbers(asking, query)).values()}
            known = _on_the_site(user, list(films.values()))
            new = [film for number, film in films.items() if number not in known]
            directors = [
                number for film in new for number in describing.to_be_named(film, describing.DIRECTORS)
            ]
            labels = wikidata.labels(asking, directors)
    except Paused as reason:
        raise Unanswered(str(reason)) from None
    except NoAnswer:
        raise Unanswered(_("Wikidata did not answer. Try again in a moment.")) from None
    finally:
        _threads.release()
    trouble.clear(trouble.WIKIDATA)
    listed = [item for item in dict.fromkeys(known.values()) if not item.retired]
    return Matches([describing.details(film, labels) for film in new], listed)


def _numbers(asking: Client, query: str) -> list[int]:
    """An id, alone or in a pasted address, names one film."""
    named = adding.named(query)
    if named.imdb_number:
        return wikidata.having(asking, entities.IMDB, [normalising.imdb_code(named.imdb_number)])[
            :MOST_OFFERS
        ]
    return [named.wikidata_number] if named.wikidata_number else wikidata.titled(asking, query, MOST_OFFERS)


def _on_the_site(user: User, films: list[Entity]) -> dict[int, Item]:
    """By Wikidata's number. Another member's private film is offered like any that the site lacks."""
    imdb_numbers = [number for film in films for number in film.imdb_numbers[:3]]
    aliases = ItemAlias.objects.filter(key__in=map(imdb_alias, imdb_numbers))
    merged = dict(aliases.values_list("key", "item"))
    near = Q(wikidata_number__in=[film.number for film in films]) | Q(imdb_number__in=imdb_numbers)
    near |= Q(sort_title__in=[normalising.sort_key(title) for film in films for title in film.titles[:9]])
    items = list(Item.objects.visible_to(user).filter(near | Q(pk__in=merged.values())))

    def is_same(item: Item, film: Entity) -> bool:
        if item.wikidata_number == film.number or item.imdb_number in film.imdb_numbers:
            return True
        if item.pk in (merged.get(imdb_alias(number)) for number in film.imdb_numbers):
            return True
        has_other_id = item.wikidata_number or (item.imdb_number and film.imdb_numbers)
        return not has_other_id and item.year in film.years[:1] and identifying.is_called(item, film.titles)

    return {film.number: item for film in films for item in items if is_same(item, film)}
