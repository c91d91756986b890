"""What an evaluation found, and the questions that can be asked of it."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from recommender.dataset import Dataset
from recommender.evaluation import intervals
from recommender.evaluation.intervals import Interval
from recommender.evaluation.metrics import SYMBOLS, TOP, Measure
from recommender.evaluation.plan import Plan
from recommender.evaluation.protocols import PROTOCOLS


@dataclass(frozen=True)
class Group:
    """The users of one group under one seed."""

    seed: int
    user_ids: np.ndarray
    mean_ratings: float  # in the training data


@dataclass(frozen=True)
class Run:
    """One entry on one group under one seed."""

    seed: int
    parameters: dict[str, Any]
    tuned: dict[str, Any]  # those of them that validation chose
    measures: dict[str, Measure]


@dataclass(frozen=True)
class Results:
    plan: Plan
    data: dict[str, Any]  # see `describe`
    groups: dict[str, list[Group]] = field(default_factory=dict)
    runs: dict[tuple[str, str], list[Run]] = field(default_factory=dict)  # by label and group
    seconds: dict[str, list[dict[str, float]]] = field(default_factory=dict)  # by label, then seed

    def curve(self, label: str, group: str, metric: str) -> np.ndarray:
        """The mean over seeds at N = 1..10, leaving out any seed under which the metric is undefined."""
        curves = np.ma.masked_invalid([run.measures[metric].curve for run in self.runs[label, group]])
        return np.ma.filled(curves.mean(axis=0), np.nan)

    def mean(self, label: str, group: str, metric: str, n: int = TOP) -> float:
        return float(self.curve(label, group, metric)[n - 1])

    def best(self, labels: Iterable[str], group: str, metric: str, n: int = TOP) -> str:
        """The label with the highest mean."""
        return max(labels, key=lambda label: self.mean(label, group, metric, n))

    def users(self, group: str) -> list[np.ndarray]:
        """The ids that each seed tested."""
        return [one.user_ids for one in self.groups[group]]

    def observations(self, label: str, group: str, metric: str, n: int = TOP) -> np.ndarray:
        """What intervals pair: the value of each of `users`, seed after seed.

        Coverage is no mean over users, so it has just one value and gets no interval.
        """
        by_seed = [run.measures[metric].by_user for run in self.runs[label, group]]
        values = [by_user[:, n - 1] for by_user in by_seed if by_user is not None]
        return np.concatenate(values or [self.curve(label, group, metric)[n - 1 : n]], dtype=np.float64)

    def difference(self, label: str, baseline: str, group: str, metric: str, n: int = TOP) -> Interval:
        return intervals.difference(*self._paired(label, baseline, group, metric, n))

    def ratio(self, label: str, baseline: str, group: str, metric: str, n: int = TOP) -> Interval:
        return intervals.ratio(*self._paired(label, baseline, group, metric, n))

    def _paired(
        self, label: str, baseline: str, group: str, metric: str, n: int
    ) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        ours, theirs = (self.observations(one, group, metric, n) for one in (label, baseline))
        by_user = self.runs[label, group][0].measures[metric].by_user is not None
        return ours, theirs, self.users(group) if by_user else []

    def to_json(self) -> str:
        """Everything outside "seconds" is the same whenever the data and the plan are."""
        document = {
            "data": self.data,
            "plan": asdict(self.plan),
            "intervals_over": "users",
            "groups": {
                name: {
                    "users": [len(group.user_ids) for group in groups],
                    "mean_training_ratings": [group.mean_ratings for group in groups],
                    "algorithms": {label: self._summary(label, name) for label in self.plan.entries},
                }
                for name, groups in self.groups.items()
            },
            "seconds": self.seconds,
        }
        return json.dumps(_plain(document), indent=1, allow_nan=False) + "\n"

    def _summary(self, label: str, group: str) -> dict[str, Any]:
        top, baseline = PROTOCOLS[self.plan.protocol].top, self.plan.baseline
        return {
            "mean": {metric: self.curve(label, group, metric) for metric in SYMBOLS},
            "against_baseline": {
                metric: {
                    "n": top,
                    "difference": self.difference(label, baseline, group, metric, top)._asdict(),
                    "ratio": self.ratio(label, baseline, group, metric, top)._asdict(),
                }
                for metric in SYMBOLS
            },
            "seeds": [
                {"seed": run.seed, "parameters": run.parameters, "tuned": run.tuned}
                | {metric: measure.curve for metric, measure in run.measures.items()}
                for run in self.runs[label, group]
            ],
        }


def describe(data: Dataset, source: str) -> dict[str, Any]:
    """Sizes, and how many tags and items have each number of users, as [users, how many] pairs."""
    profiles, taggings = data.profiles, data.profiles.taggings
    user_tags = np.unique(taggings.tags.astype(np.int64) * len(profiles) + taggings.users)

    def distribution(used: np.ndarray) -> list[list[int]]:
        return np.column_stack(np.unique_counts(np.unique_counts(used).counts)).tolist()

    return {
        "source": source,
        "users": len(profiles),
        "items": len(data.catalogue),
        "ratings": 0 if data.implicit else profiles.ratings.nnz,
        "tags": len(data.catalogue.tags),
        "taggings": len(taggings),
        "tags_by_users": sorted(distribution(user_tags // max(len(profiles), 1))),
        "items_by_users": sorted(distribution(profiles.tagged.indices)),
    }


def _plain(value: Any) -> Any:
    """As JSON has it: lists for arrays, null for NaN, and no digits that are rounding noise."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | np.ndarray):
        return [_plain(inner) for inner in value]
    if isinstance(value, float):
        return float(f"{value:.10g}") if math.isfinite(value) else None
    return value
