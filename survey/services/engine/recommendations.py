"""A person's ranked, explained list, never older than their last rating or steering."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.utils.translation import get_language
from scipy.sparse import csr_array

from recommender import registry
from recommender.dataset import positions
from recommender.maths.sparse import row_columns
from recommender.steering import PICK, Filter, Wishes
from survey.models import Item, SiteState, StoredList, User
from survey.services.engine import builds, scoring
from survey.services.engine.cache import Memo
from survey.services.engine.reasons import Narrator, Reason

MOST_TAGS_OFFERED = 15

_rankings: Memo[np.ndarray] = Memo(1000)
_pages: Memo[list["Recommendation"]] = Memo(200)


@dataclass(frozen=True)
class Recommendation:
    rank: int
    item: Item
    score: float
    reasons: list[Reason]


class Recommendations:
    """Slice it, as a paginator does: only the films in the slice are explained."""

    def __init__(self, user: User, algorithm: str = "", only: Filter | None = None) -> None:
        self.only = only or None
        self.user, self.state = user, SiteState.load()
        self.snapshot = builds.current(self.state)  # first: a build may undo the choice of algorithm
        self.algorithm = algorithm or self.state.default_algorithm
        self.model_type = registry.find(self.algorithm)
        self.entries = _rankings.get(self.stamp, self._rank)

    @property
    def stamp(self) -> tuple[Any, ...]:
        """Equal stamps mean equal lists."""
        state = self.state
        return (
            self.user.pk,
            self.user.version,
            state.snapshot_folder,
            state.catalogue_changes,
            self.algorithm,
            self.only,
        )

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, window: slice) -> list[Recommendation]:
        start, stop, _ = window.indices(len(self))
        return _pages.get((*self.stamp, get_language(), start, stop), lambda: self._explain(start, stop))

    def tags_of(self, pick: Recommendation) -> list[str]:
        """The film's tags that are most worth steering: those in its reasons, its genres, then the rest."""
        carried = self.tags_on(pick.item)
        named = [reason.tag for reason in pick.reasons if reason.tag and reason.tag in carried]
        return list(dict.fromkeys(named + self.genres_of(pick.item) + carried))[:MOST_TAGS_OFFERED]

    def tags_on(self, item: Item) -> list[str]:
        """Its public tags, genres included."""
        return self._tags(item, self.snapshot.data.item_tags)

    def genres_of(self, item: Item) -> list[str]:
        return self._tags(item, self.snapshot.data.catalogue.genres)

    def _tags(self, item: Item, links: csr_array) -> list[str]:
        catalogue = self.snapshot.data.catalogue  # not the scene's, which a remembered page never needs
        (film,) = positions(catalogue.ids, [item.pk])
        return [catalogue.tags[tag] for tag in row_columns(links, film).tolist()]

    @cached_property
    def scene(self) -> scoring.Scene:
        return scoring.own_scene(self.state, self.user)

    def _rank(self) -> np.ndarray:
        if not (self.only or self.state.catalogue_is_ahead):
            stored = StoredList.objects.filter(
                user=self.user,
                algorithm=self.algorithm,
                version=self.user.version,
                snapshot=self.state.snapshot,
            )
            for ranking in stored.values_list("ranking", flat=True):
                return np.frombuffer(ranking, PICK)
        return self.scene.lists(self.algorithm, self.only)[0]

    def _explain(self, start: int, stop: int) -> list[Recommendation]:
        snapshot, profile = self.scene.snapshot, self.scene.profiles
        catalogue, entries = snapshot.data.catalogue, self.entries[start:stop]
        items = Item.objects.in_bulk(entries["item"].tolist())
        films = positions(catalogue.ids, entries["item"])
        steerer, wishes = self.scene.steerer, self.scene.wishes.get(0, Wishes())
        parts = [
            own + steerer.parts(entry, film, wishes)
            for own, entry, film in zip(
                snapshot.model(self.algorithm).explain(profile, films), entries, films, strict=True
            )
        ]
        narrator = Narrator(snapshot.data, profile)
        return [
            Recommendation(rank, items[item_id], score, narrator.reasons(explained, score))
            for rank, ((item_id, score, *_), explained) in enumerate(
                zip(entries.tolist(), parts, strict=True), start + 1
            )
            if item_id in items
        ]
