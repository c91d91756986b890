"""A person's ranked, explained list, never older than their last rating or steering."""

from dataclasses import dataclass

import numpy as np
from django.utils.translation import get_language
from scipy.sparse import csr_array

from recommender import registry
from recommender.dataset import positions
from recommender.maths.sparse import row_columns
from recommender.steering import Filter, Wishes
from survey.models import Item, User
from survey.services.engine import results
from survey.services.engine.cache import cached
from survey.services.engine.reasons import Explainer, Reason
from survey.services.engine.site import Scorer, Site

MOST_TAGS_OFFERED = 15


@dataclass(frozen=True)
class Recommendation:
    rank: int
    item: Item
    score: float
    reasons: list[Reason]


class Recommendations:
    """Slice it, as a paginator does: only the films in the slice are explained."""

    def __init__(
        self, user: User, algorithm: str = "", only: Filter | None = None, site: Site | None = None
    ) -> None:
        self.site = site = site or Site.current()
        self.algorithm = algorithm or site.default_algorithm
        self.model_type = registry.find(self.algorithm)
        self._asked = user, self.algorithm, only or None
        self.entries = _rank(site, *self._asked)

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, window: slice) -> list[Recommendation]:
        return _page(self.site, *self._asked, *window.indices(len(self))[:2], get_language())

    def tags_of(self, pick: Recommendation) -> list[str]:
        """The film's tags that are most worth steering: those in its reasons, its genres, then the rest."""
        carried = self.tags_on(pick.item)
        named = [reason.tag for reason in pick.reasons if reason.tag and reason.tag in carried]
        return list(dict.fromkeys(named + self.genres_of(pick.item) + carried))[:MOST_TAGS_OFFERED]

    def tags_on(self, item: Item) -> list[str]:
        """Its public tags, genres included."""
        return self._tags(item, self.site.data.item_tags)

    def genres_of(self, item: Item) -> list[str]:
        return self._tags(item, self.site.data.catalogue.genres)

    def _tags(self, item: Item, links: csr_array) -> list[str]:
        catalogue = self.site.data.catalogue
        (film,) = positions(catalogue.ids, [item.pk])
        return [catalogue.tags[tag] for tag in row_columns(links, film).tolist()]


class GuestRecommendations:
    """The list that a newcomer with just these ratings would get. Nothing of it is kept, even in memory."""

    def __init__(
        self, item_ids: np.ndarray, stars: np.ndarray, times: np.ndarray, algorithm: str, only: Filter | None
    ) -> None:
        self.scorer = Site.current().scorer_of_guest(item_ids, stars, times)
        self.algorithm = algorithm or self.scorer.site.default_algorithm
        self.entries = self.scorer.lists(self.algorithm, only or None)[0]

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, window: slice) -> list[Recommendation]:
        return _explain(self.scorer, self.algorithm, self.entries[window], window.indices(len(self))[0])


@cached(1000)
def _rank(site: Site, user: User, algorithm: str, only: Filter | None) -> np.ndarray:
    return site.scorer(user).lists(algorithm, only)[0] if only else results.list_of(site, user, algorithm)


@cached(200)
def _page(
    site: Site, user: User, algorithm: str, only: Filter | None, start: int, stop: int, language: object
) -> list[Recommendation]:
    return _explain(site.scorer(user), algorithm, _rank(site, user, algorithm, only)[start:stop], start)


def _explain(scorer: Scorer, algorithm: str, entries: np.ndarray, start: int) -> list[Recommendation]:
    site, profile = scorer.site, scorer.profiles
    items = Item.objects.in_bulk(entries["item"].tolist())
    films = positions(site.data.catalogue.ids, entries["item"])
    steerer, wishes = site.steerer(), scorer.wishes.get(0, Wishes())
    parts = [
        own + steerer.parts(entry, film, wishes)
        for own, entry, film in zip(
            site.snapshot.model(algorithm).explain(profile, films), entries, films, strict=True
        )
    ]
    explainer = Explainer(site.data, profile)
    return [
        Recommendation(rank, items[item_id], score, explainer.reasons(film, explained, score))
        for rank, ((item_id, score, *_), film, explained) in enumerate(
            zip(entries.tolist(), films.tolist(), parts, strict=True), start + 1
        )
        if item_id in items
    ]
