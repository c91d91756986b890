"""The tops of one person's lists from several algorithms, and where they agree."""

from collections.abc import Iterable
from dataclasses import dataclass

from recommender import registry
from survey.models import User
from survey.services.engine.recommendations import Recommendation, Recommendations
from survey.services.engine.site import Site

LETTERS = "ABC"
FEWEST = 2
LENGTH = 10
STAND_INS = ("enriched", "popular")


@dataclass(frozen=True)
class Row:
    pick: Recommendation
    elsewhere: list[tuple[str, int]]  # each other column that holds the film: its letter, and the rank there


@dataclass(frozen=True)
class Column:
    letter: str
    algorithm: str
    label: str
    summary: str
    rows: list[Row]


def side_by_side(user: User, asked: Iterable[str]) -> list[Column]:
    """Unknown and repeated names are dropped. The site's default, then stand-ins, make up a pair."""
    site = Site.current()
    names = [name for name in dict.fromkeys(asked) if name in registry.ALGORITHMS][: len(LETTERS)]
    if len(names) < FEWEST:
        names = list(dict.fromkeys([*names, site.default_algorithm, *STAND_INS]))[:FEWEST]
    tops = {
        letter: Recommendations(user, name, site=site)[:LENGTH]
        for letter, name in zip(LETTERS, names, strict=False)
    }
    places: dict[int, list[tuple[str, int]]] = {}
    for letter, picks in tops.items():
        for pick in picks:
            places.setdefault(pick.item.pk, []).append((letter, pick.rank))
    columns = []
    for name, (letter, picks) in zip(names, tops.items(), strict=True):
        kind = registry.find(name)
        rows = [Row(pick, [at for at in places[pick.item.pk] if at[0] != letter]) for pick in picks]
        columns.append(Column(letter, name, kind.label, kind.summary, rows))
    return columns
