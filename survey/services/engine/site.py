"""The site at one moment, and people scored against it. Every request and task that scores starts here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender import ranking
from recommender.dataset import Dataset, positions
from recommender.profiles import Profiles, Taggings
from recommender.steering import Filter, Steerer, Wishes
from survey.models import Item, User
from survey.models.engine.state import SiteState
from survey.services.engine import builds, site_data
from survey.services.engine.cache import Stamp, cached
from survey.services.engine.snapshot import Snapshot
from survey.services.operations import bulk

TOP_N = 100
KEPT_SCORERS = 8  # each holds some twenty numbers for every film


@dataclass(frozen=True)
class Site(Stamp):
    """Ask for it once, with `current`, and pass it on. It never changes."""

    snapshot: Snapshot = field(compare=False)
    default_algorithm: str
    is_behind: bool  # the catalogue has changed since the snapshot, so stored results are not to be trusted

    @classmethod
    def current(cls) -> "Site":
        """It waits for a build only if there is no snapshot."""
        state = SiteState.load()
        if state.catalogue_is_ahead and not state.has_worker and builds.catch_up_if_quick(wait=False):
            state = SiteState.load()  # nobody else would have built it
        if (snapshot := builds.published(state)) is None:
            state, snapshot = builds.catch_up(state.catalogue_changes)
        return cls(
            state.catalogue_changes,
            snapshot.folder,
            snapshot,
            state.default_algorithm,
            state.catalogue_is_ahead,
        )

    @property
    def data(self) -> Dataset:
        return self.snapshot.data

    @cached(KEPT_SCORERS)
    def scorer(self, user: User) -> "Scorer":
        """One reader's. It is kept until they change anything, and with it the work of scoring them."""
        return self.scorer_of_many([user.pk])

    def scorer_of_many(self, user_ids: Sequence[int]) -> "Scorer":
        """For these people as they are now, ids ascending."""
        return self._scorer(*site_data.read_people(self, self.data, user_ids), user_ids)

    def scorer_of_guest(self, item_ids: np.ndarray, stars: np.ndarray, times: np.ndarray) -> "Scorer":
        """For a newcomer with just these ratings."""
        rated = [np.zeros(len(item_ids), np.int32), item_ids, stars, times]
        profile = site_data.profiles_of(self, self.data, 1, rated, [column[:0] for column in rated[:2]])
        return self._scorer(profile, Taggings.none(), [])

    def _scorer(self, profiles: Profiles, uncounted: Taggings, user_ids: Sequence[int]) -> "Scorer":
        available, departed = self._survivors()
        profiles = replace(profiles, departed=departed)
        return Scorer(self, profiles, available, uncounted, user_ids)

    @cached(1)
    def steerer(self) -> Steerer:
        return Steerer(self.data)

    @cached(1)
    def _survivors(self) -> tuple[np.ndarray, np.ndarray]:
        """Which films are still listed, and the rows of people who have gone or who have stopped sharing."""
        (items,) = bulk.read_columns(
            Item.objects.filter(retired=False, private=False).order_by("pk"), id=np.int64
        )
        (users,) = bulk.read_columns(User.objects.order_by("pk"), id=np.int64)
        data = self.data
        stays = positions(site_data.public_raters(), data.user_ids) >= 0
        stays[data.profiles.private] = positions(users, data.user_ids[data.profiles.private]) >= 0
        return positions(items, data.catalogue.ids) >= 0, np.flatnonzero(~stays)


@dataclass(frozen=True)
class Scorer:
    """Some people's present ratings and steering, set against the site's snapshot."""

    site: Site
    profiles: Profiles
    available: np.ndarray  # a mask of the snapshot's films that may still be recommended
    uncounted: Taggings  # with a hidden tag: no model sees them, but their films are known
    user_ids: Sequence[int]

    @cached_property
    def wishes(self) -> dict[int, Wishes]:
        """By row, for those who have steered."""
        by_id = site_data.read_wishes(self.site, self.site.data.catalogue, self.user_ids)
        return {row: by_id[user] for row, user in enumerate(self.user_ids) if user in by_id}

    @cached_property
    def item_tags(self) -> csr_array:
        """Of the snapshot's films, then of these people's other films: the columns of `profiles.whole`."""
        return self.profiles.whole_tags(self.site.data.item_tags)

    @cached_property
    def item_ids(self) -> np.ndarray:
        """In the same order."""
        others = self.profiles.other_films
        return np.append(self.site.data.catalogue.ids, others.ids if others else np.zeros(0, np.int64))

    def lists(
        self,
        algorithm: str,
        only: Filter | None = None,
        score: Callable[[Profiles], np.ndarray] | None = None,
    ) -> list[np.ndarray]:
        """Each person's steered top N, as PICK records that hold film ids. `score` replaces the model's."""
        model, catalogue = self.site.snapshot.model(algorithm), self.site.data.catalogue
        steerer, allowed = self.site.steerer(), only.mask(catalogue) if only else None
        lists: list[np.ndarray] = []
        for block in ranking.blocks(model, self.profiles):
            start, stop = len(lists), len(lists) + len(block)
            scores = ranking.rule_out((score or model.score)(block), block, self.available)
            uncounted = self.uncounted.where((self.uncounted.users >= start) & (self.uncounted.users < stop))
            scores[uncounted.users - start, uncounted.items] = -np.inf
            wishes = {row - start: own for row, own in self.wishes.items() if start <= row < stop}
            lists += steerer.lists(scores, block, wishes, TOP_N, varied=model.varied, allowed=allowed)
        for picks in lists:
            picks["item"] = catalogue.ids[picks["item"]]
        return lists
