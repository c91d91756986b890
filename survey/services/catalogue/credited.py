"""Directors and actors: finding them by name, and their films. Two people of one name count as one."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recommender.titles.names import Fit, NameIndex
from recommender.titles.normalising import fold
from survey.models import Credit, User
from survey.models.catalogue.films import TAG_LENGTH
from survey.services.engine.cache import Stamp, cached
from survey.services.operations.bulk import chunks, film_ids


@dataclass(frozen=True)
class Person:
    name: str
    films: int
    directed: int
    acted: int


class Row(NamedTuple):
    """A credit, without the cost of a model instance."""

    name: str
    role: str
    item: int
    private: bool
    retired: bool


def named(user: User, name: str) -> Person | None:
    """Nobody, unless they are in a listed film that `user` may see."""
    key = fold(name)[:TAG_LENGTH]
    return _person(_credits([key]).get(key, []), _own_films(user))


def search(user: User, query: str) -> list[Person]:
    """Those whose name fits, as far as `user` may know them: the best fit first, then the most films."""
    found = _matching(Stamp.read(), fold(query[:TAG_LENGTH])) if query else []
    own = _own_films(user) if any(row.private for _, rows in found for row in rows) else set()
    people = [(how, person) for how, rows in found if (person := _person(rows, own))]
    people.sort(key=lambda pair: (-pair[0], -pair[1].films, pair[1].name))
    return [person for _, person in people]


def films_of(name: str, role: str = "") -> np.ndarray:
    """Private and retired ones too, as in `films_matching`."""
    credits = Credit.objects.filter(folded_name=fold(name)[:TAG_LENGTH])
    return film_ids(credits.filter(role=role) if role else credits)


def films_matching(stamp: Stamp, query: str) -> dict[int, Fit]:
    """By film id, the best fit among its people."""
    found = sorted(_matching(stamp, fold(query[:TAG_LENGTH])), key=lambda pair: pair[0])
    return {row.item: how for how, rows in found for row in rows}


def _own_films(user: User) -> set[int]:
    return set(film_ids(user.added_films.all()).tolist())


def _person(credits: Iterable[Row], own: set[int]) -> Person | None:
    """Even the spelling comes only from films that the reader may see."""
    rows = [row for row in credits if not row.retired and (not row.private or row.item in own)]
    if not rows:
        return None
    spellings = Counter(row.name for row in rows)
    directed = sum(row.role == Credit.Role.DIRECTOR for row in rows)
    name = max(spellings, key=lambda name: (spellings[name], name))
    return Person(name, len({row.item for row in rows}), directed, len(rows) - directed)


def _credits(names: list[str]) -> dict[str, list[Row]]:
    """By folded name."""
    found = defaultdict(list)
    for some in chunks(names):
        credits = Credit.objects.filter(folded_name__in=some).order_by()
        for key, *row in credits.values_list(
            "folded_name", "name", "role", "item", "item__private", "item__retired"
        ):
            found[key].append(Row._make(row))
    return found


@cached(20, "catalogue")
def _matching(stamp: Stamp, typed: str) -> list[tuple[Fit, list[Row]]]:
    fits = _index(stamp).search(typed)
    return [(fits[name], rows) for name, rows in _credits(list(fits)).items()]


@cached(1, "catalogue")
def _index(stamp: Stamp) -> NameIndex:
    """Private films' people are in it too, which is safe since no name's fit depends on another."""
    return NameIndex(list(Credit.objects.order_by().values_list("folded_name", flat=True).distinct()))
