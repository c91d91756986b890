"""Where a person's ratings come from, so that their imports can be undone in any order.

A film's rating is what its steps give when replayed. Applying an import adds steps, and undoing it takes them
out, so the result is as if it had never been applied. Nothing tells this module of other changes: a rating
that differs from what its steps give has been changed or cleared by the person, and replaces them.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from survey.models import Rating
from survey.models.ratings.imports import RatingStep
from survey.services.operations import bulk

ALWAYS = 2**62  # the `as_of` of a step that replaces any rating
SURVIVOR, MERGED = "s", "m"
_DAY = 86_400


class Step(NamedTuple):
    stars: float
    timestamp: int
    as_of: int = ALWAYS
    batch_id: int | None = None
    branch: str = ""
    id: int | None = None  # None until it is stored


class Result(NamedTuple):
    stars: float
    timestamp: int
    confirmed: int  # the latest date on which it was given these stars


def latest_possible(timestamp: int, uploaded: int) -> int:
    """When a file's rating was given, at the latest. It may have no date, or a day with no time."""
    if not timestamp:
        return uploaded
    return timestamp if timestamp % _DAY else max(timestamp, min(timestamp + _DAY - 1, uploaded))


def replay(steps: Sequence[Step], depth: int = 0) -> Result | None:
    result = None
    if earlier := [step for step in steps if len(step.branch) > depth]:
        sides = ([step for step in earlier if step.branch[depth] == side] for side in (SURVIVOR, MERGED))
        # As in the merge itself, the later rating stays, or else the survivor's.
        result = max(filter(None, (replay(side, depth + 1) for side in sides)), key=lambda own: own.timestamp)
    for step in steps:
        if len(step.branch) > depth:
            continue
        if result and result.stars == step.stars:
            result = result._replace(confirmed=max(result.confirmed, step.timestamp))
        elif not result or result.confirmed <= step.as_of:
            result = Result(step.stars, step.timestamp, step.timestamp)
    return result


class History:
    """One person's steps for some films, given as ids or a query for them. Lock the person first."""

    def __init__(self, user_id: int, films: Any) -> None:
        self.user_id = user_id
        theirs = {"user": user_id, "item__in": films}
        self._ratings = {
            film: (stars, timestamp)
            for film, stars, timestamp in Rating.objects.filter(**theirs).values_list(
                "item", "stars", "timestamp"
            )
        }
        self.steps: dict[int, list[Step]] = defaultdict(list)
        for film, *fields in (
            RatingStep.objects.filter(**theirs).order_by("pk").values_list("item", *Step._fields)
        ):
            self.steps[film].append(Step(*fields))
        self._stored = {step.id for steps in self.steps.values() for step in steps}
        for film in self.steps.keys() | self._ratings.keys():
            if (rating := self._ratings.get(film)) != self.rating(film):
                self.steps[film] = [Step(*rating)] if rating else []

    def rating(self, film: int) -> tuple[float, int] | None:
        """The stars and date that its steps give."""
        result = replay(self.steps[film])
        return (result.stars, result.timestamp) if result else None

    def undo(self, batch_id: int) -> None:
        for steps in self.steps.values():
            steps[:] = [step for step in steps if step.batch_id != batch_id]

    def make_lasting(self, batch_id: int) -> None:
        """Deleting the import does the same to the stored steps."""
        for steps in self.steps.values():
            steps[:] = [step._replace(batch_id=None) if step.batch_id == batch_id else step for step in steps]

    def merge(self, survivor: int, merged: int) -> None:
        sides = {SURVIVOR: self.steps[survivor], MERGED: self.steps.pop(merged, [])}
        self.steps[survivor] = [
            step._replace(id=None, branch=(side if all(sides.values()) else "") + step.branch)
            for side, steps in sides.items()
            for step in steps
        ]

    def save_steps(self) -> None:
        needed = [(film, step) for film, steps in self.steps.items() for step in _needed(steps)]
        for ids in bulk.chunks(self._stored - {step.id for _, step in needed}):
            RatingStep.objects.filter(pk__in=ids).delete()
        RatingStep.objects.bulk_create(
            (
                RatingStep(user_id=self.user_id, item_id=film, **step._asdict())
                for film, step in needed
                if not step.id
            ),
            batch_size=1000,
        )

    def save(self) -> bool:
        """Store the steps and the ratings that they give. Returns whether any rating changed."""
        self.save_steps()
        implied = ((film, self.rating(film)) for film in self.steps)
        changes = {film: rating for film, rating in implied if rating != self._ratings.get(film)}
        for films in bulk.chunks(film for film, rating in changes.items() if not rating):
            Rating.objects.filter(user=self.user_id, item__in=films).delete()
        fields = [("user_id", np.int64), ("item_id", np.int64), ("stars", float), ("timestamp", np.int64)]
        rated = np.array(
            [(self.user_id, film, *rating) for film, rating in changes.items() if rating], fields
        )
        bulk.insert(
            Rating, {name: rated[name] for name, _ in fields}, ["user_id", "item_id"], ["stars", "timestamp"]
        )
        return bool(changes)


def _needed(steps: list[Step]) -> list[Step]:
    """Without those that no undoing could bring back to light, so that forgotten imports do not pile up."""
    if not any(step.batch_id for step in steps):
        result = replay(steps)
        if not result or result.confirmed == result.timestamp:
            return []
    return [step for step, later in zip_longest(steps, steps[1:]) if not (later and _repeats(later, step))]


def _repeats(later: Step, step: Step) -> bool:
    return (
        not (step.batch_id or later.batch_id)
        and (step.stars, step.timestamp, step.branch) == (later.stars, later.timestamp, later.branch)
        and step.as_of <= later.as_of
    )
