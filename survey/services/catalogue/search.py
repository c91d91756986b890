"""Searching the catalogue: titles, through an index that each process keeps, then people's films."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from recommender.titles import normalising
from recommender.titles.names import Fit
from recommender.titles.search import GUESSED, TitleIndex
from survey.models import Item
from survey.services.catalogue import credited
from survey.services.catalogue.film_sets import EVERYONE, KEPT_HOLDERS, NOBODY, private_films
from survey.services.engine.cache import Stamp, cached
from survey.services.operations import bulk

LONGEST_QUERY = 500
PERSON, EACH_FIT = GUESSED / 2, 50  # a person's films come after the titles that match, and before guesses
NAME_WORDS = 3  # at most, in a name that is typed beside a title


@dataclass(frozen=True)
class Matches:
    ids: np.ndarray  # ascending
    relevance: np.ndarray

    @property
    def subquery(self) -> RawSQL:
        return bulk.as_subquery(self.ids)

    def best_first(self, ids: np.ndarray, ratings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some of the matches and their merit, which is from relevance and how many ratings each has."""
        merit = self.relevance[np.searchsorted(self.ids, ids)] + np.log1p(ratings)
        order = np.lexsort((ids, -merit))
        return ids[order], merit[order]


class Films(Sequence[Item]):
    """Films in the order of their ids here. Only the slice asked for is loaded."""

    def __init__(self, ids: np.ndarray) -> None:
        self.ids = ids

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, place: Any) -> Any:
        if not isinstance(place, slice):
            return Item.objects.get(pk=self.ids[place])
        ids = self.ids[place].tolist()
        items = Item.objects.in_bulk(ids)
        return [items[pk] for pk in ids if pk in items]


class Ranked(Films):
    """The matches among `items`, the most relevant first."""

    def __init__(self, items: QuerySet[Item], found: Matches) -> None:
        rows = items.filter(pk__in=found.subquery).order_by()
        ids, _merit = found.best_first(*bulk.read_columns(rows, id=np.int64, rating_count=np.int64))
        super().__init__(ids)


def matches(query: str, holder: int = NOBODY) -> Matches:
    """Retired films are included. Only that holder's private titles are, and can rule out a typo.

    Others' private films can match in other ways, so keep only those that the reader may see.
    """
    query = query[:LONGEST_QUERY].strip()
    if not normalising.fold(query):  # nothing but punctuation, which the index drops
        (ids,) = bulk.read_columns(Item.objects.filter(title__contains=query).order_by("pk"), id=np.int64)
        return Matches(ids, np.zeros(len(ids)))
    stamp = Stamp.read()
    titles = _titles(stamp, holder, query)
    fits = credited.films_matching(stamp, query)
    if not (titles.relevance > PERSON).any():
        fits = _title_and_name(stamp, holder, query) | fits
    return _with_people(titles, fits)


def _titles(stamp: Stamp, holder: int, query: str) -> Matches:
    parts = [_public_titles(stamp), *([_private_titles(stamp, holder)] if holder else [])]
    found = TitleIndex.search_together([index for _, index in parts], query)
    ids = np.concatenate([known[films] for (known, _), (films, _) in zip(parts, found, strict=True)])
    ids, places = np.unique(ids, return_index=True)
    relevance = np.concatenate([own for _, own in found])
    return Matches(ids, relevance[places])


def _title_and_name(stamp: Stamp, holder: int, query: str) -> dict[int, Fit]:
    """The films that fit both parts of "solaris tarkovsky", in either order. Neither may have a typo."""
    words = query.split()
    fits: dict[int, Fit] = {}
    for size in range(1, min(NAME_WORDS + 1, len(words))):
        for name, title in ((words[-size:], words[:-size]), (words[:size], words[size:])):
            theirs = credited.films_matching(stamp, " ".join(name))
            if theirs := {film: how for film, how in theirs.items() if how >= Fit.WHOLE_WORDS}:
                found = _titles(stamp, holder, " ".join(title))
                both = theirs.keys() & found.ids[found.relevance > PERSON].tolist()
                fits |= {film: theirs[film] for film in both}
    return fits


def _with_people(titles: Matches, fits: dict[int, Fit]) -> Matches:
    theirs = np.fromiter(fits, np.int64)
    ids = np.union1d(titles.ids, theirs)
    relevance = np.full(len(ids), -np.inf)
    relevance[np.searchsorted(ids, theirs)] = PERSON + EACH_FIT * np.fromiter(fits.values(), float)
    np.maximum.at(relevance, np.searchsorted(ids, titles.ids), titles.relevance)
    return Matches(ids, relevance)


@cached(1, "catalogue")
def _public_titles(stamp: Stamp) -> tuple[np.ndarray, TitleIndex]:
    return _read_index(Item.objects.filter(private=False), _public_index)


@cached(KEPT_HOLDERS, "catalogue")
def _private_titles(stamp: Stamp, holder: int) -> tuple[np.ndarray, TitleIndex]:
    return _read_index(private_films(holder), _editors_index if holder == EVERYONE else _members_index)


def _read_index(films: QuerySet[Item], make: Callable[..., TitleIndex]) -> tuple[np.ndarray, TitleIndex]:
    rows = list(films.order_by("pk").values_list("pk", "search_text", "year"))
    index = make(tuple(row[1] for row in rows), tuple(row[2] or 0 for row in rows))
    return np.array([row[0] for row in rows], np.int64), index


# Most catalogue changes leave the titles alone, or all but one member's.
_public_index, _editors_index, _members_index = (lru_cache(size)(TitleIndex) for size in (1, 1, KEPT_HOLDERS))
