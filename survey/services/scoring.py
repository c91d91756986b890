"""People as they are now, set against the current snapshot. Readers and workers both start here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from recommender import ranking
from recommender.dataset import positions
from recommender.profiles import Profiles, Taggings
from survey.models import Item, SiteState, User
from survey.services import bulk, site_data, snapshots
from survey.services.snapshot_files import Snapshot

TOP_N = 100
ENTRY = np.dtype([("item", "<i8"), ("score", "<f8")])


@dataclass(frozen=True)
class Scene:
    snapshot: Snapshot
    profiles: Profiles
    available: np.ndarray  # a mask of the snapshot's films that may still be recommended
    uncounted: Taggings  # with a hidden or brand-new tag: no model sees them, but their films are known

    def lists(self, algorithm: str) -> list[np.ndarray]:
        """Each person's top N as ENTRY records."""
        model, ids = self.snapshot.model(algorithm), self.snapshot.data.catalogue.ids
        spare = int(np.bincount(self.uncounted.users).max(initial=0))
        top = ranking.recommend(model, self.profiles, TOP_N + spare, self.available)
        entries = np.empty(top.items.shape, ENTRY)
        entries["item"], entries["score"] = ids[top.items], top.scores
        listed = top.items != ranking.NO_ITEM
        for row in np.unique(self.uncounted.users):
            listed[row] &= ~np.isin(top.items[row], self.uncounted.items[self.uncounted.users == row])
        return [row[keep][:TOP_N] for row, keep in zip(entries, listed, strict=True)]


def scene(state: SiteState, user_ids: Sequence[int]) -> Scene:
    """For these people, ids ascending. Brings `state` up to date if a snapshot has to be built."""
    snapshot = snapshots.current(state)
    profiles, complete, uncounted = site_data.read_people(snapshot.data, user_ids)
    if not complete:
        # Someone rated a film that is newer than the snapshot, and no list may ignore a rating.
        state.refresh_from_db()
        snapshot = snapshots.with_whole_catalogue(state)
        profiles, _, uncounted = site_data.read_people(snapshot.data, user_ids)
    available, departed = _survivors(snapshot, state.catalogue_changes)
    return Scene(snapshot, replace(profiles, departed=departed), available, uncounted)


@lru_cache(maxsize=1)
def _survivors(snapshot: Snapshot, catalogue_changes: int) -> tuple[np.ndarray, np.ndarray]:
    """Which films are still listed, and the rows of people who have gone, as of that catalogue change."""
    (items,) = bulk.read_columns(Item.objects.filter(retired=False).order_by("pk"), id=np.int64)
    (users,) = bulk.read_columns(User.objects.order_by("pk"), id=np.int64)
    available = positions(items, snapshot.data.catalogue.ids) >= 0
    return available, np.flatnonzero(positions(users, snapshot.data.user_ids) < 0)
