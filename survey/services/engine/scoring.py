"""People as they are now, set against the current snapshot. Readers and workers both start here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from recommender import ranking
from recommender.dataset import positions
from recommender.profiles import Profiles, Taggings
from recommender.steering import Filter, Steerer, Wishes
from survey.models import Item, SiteState, User
from survey.services.engine import builds, site_data
from survey.services.engine.cache import Memo
from survey.services.engine.snapshot import Snapshot
from survey.services.operations import bulk
from survey.services.ratings import steering

TOP_N = 100
REMEMBERED_SCENES = 8  # each holds some twenty numbers for every film


@dataclass(frozen=True)
class Scene:
    snapshot: Snapshot
    profiles: Profiles
    available: np.ndarray  # a mask of the snapshot's films that may still be recommended
    uncounted: Taggings  # with a hidden tag: no model sees them, but their films are known
    user_ids: Sequence[int]

    @cached_property
    def wishes(self) -> dict[int, Wishes]:
        """By row, for those who have steered."""
        by_id = steering.read_wishes(self.snapshot.data.catalogue, self.user_ids)
        return {row: by_id[user] for row, user in enumerate(self.user_ids) if user in by_id}

    @property
    def steerer(self) -> Steerer:
        return _steerer(self.snapshot)

    def lists(
        self,
        algorithm: str,
        only: Filter | None = None,
        score: Callable[[Profiles], np.ndarray] | None = None,
    ) -> list[np.ndarray]:
        """Each person's steered top N, as PICK records that hold film ids. `score` replaces the model's."""
        model, catalogue = self.snapshot.model(algorithm), self.snapshot.data.catalogue
        allowed = only.mask(catalogue) if only else None
        lists: list[np.ndarray] = []
        for block in ranking.blocks(model, self.profiles):
            start, stop = len(lists), len(lists) + len(block)
            scores = ranking.rule_out((score or model.score)(block), block, self.available)
            uncounted = self.uncounted.where((self.uncounted.users >= start) & (self.uncounted.users < stop))
            scores[uncounted.users - start, uncounted.items] = -np.inf
            wishes = {row - start: own for row, own in self.wishes.items() if start <= row < stop}
            lists += self.steerer.lists(scores, block, wishes, TOP_N, varied=model.varied, allowed=allowed)
        for picks in lists:
            picks["item"] = catalogue.ids[picks["item"]]
        return lists


def scene(state: SiteState, user_ids: Sequence[int]) -> Scene:
    """For these people, ids ascending. Brings `state` up to date if a snapshot has to be built."""
    snapshot = builds.current(state)
    profiles, complete, uncounted = site_data.read_people(snapshot.data, user_ids)
    if not complete:
        # Someone rated a film that is newer than the snapshot, and no list may ignore a rating.
        state.refresh_from_db()
        snapshot = builds.with_whole_catalogue(state)
        profiles, _, uncounted = site_data.read_people(snapshot.data, user_ids)
    available, departed = _survivors(snapshot, state.catalogue_changes)
    return Scene(
        snapshot, replace(profiles, departed=departed, now=snapshot.day), available, uncounted, user_ids
    )


def own_scene(state: SiteState, user: User) -> Scene:
    """One reader's. It is kept until they change anything, and with it the work of scoring them."""
    kept = _scenes(builds.current(state))
    return kept.get((user.pk, user.version, state.catalogue_changes), lambda: scene(state, [user.pk]))


@lru_cache(maxsize=1)
def _scenes(snapshot: Snapshot) -> Memo[Scene]:
    """By snapshot, so that scenes keep no old one mapped."""
    return Memo(REMEMBERED_SCENES)


@lru_cache(maxsize=1)
def _steerer(snapshot: Snapshot) -> Steerer:
    return Steerer(snapshot.data)


@lru_cache(maxsize=1)
def _survivors(snapshot: Snapshot, catalogue_changes: int) -> tuple[np.ndarray, np.ndarray]:
    """Which films are still listed, and the rows of people who have gone or who have stopped sharing."""
    (items,) = bulk.read_columns(Item.objects.filter(retired=False).order_by("pk"), id=np.int64)
    (users,) = bulk.read_columns(User.objects.order_by("pk"), id=np.int64)
    data = snapshot.data
    stays = positions(site_data.public_raters(), data.user_ids) >= 0
    stays[data.profiles.private] = positions(users, data.user_ids[data.profiles.private]) >= 0
    return positions(items, data.catalogue.ids) >= 0, np.flatnonzero(~stays)
