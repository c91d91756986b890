"""What an evaluation is to run, checked before any work starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from recommender import registry
from recommender.algorithm import Algorithm
from recommender.errors import InputError
from recommender.evaluation.protocols import PROTOCOLS

MOST_SEEDS = 1000


@dataclass(frozen=True)
class Entry:
    """An algorithm with some parameters fixed. Tuning leaves those alone."""

    algorithm: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def create(self, **tuned: Any) -> Algorithm:
        return registry.create(self.algorithm, **{**tuned, **self.parameters})


@dataclass(frozen=True)
class Plan:
    entries: Mapping[str, Entry]  # by the label that results show
    protocol: str = "thesis"
    baseline: str = ""  # the label that the others are compared with; by default the first
    seeds: int = 3
    first_seed: int = 0
    tune: bool = False
    sample_users: int | None = None
    preset: str | None = None  # whose tables the reports show

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise InputError(f"Unknown protocol '{self.protocol}'. Choose from: {', '.join(PROTOCOLS)}.")
        if not self.entries:
            raise InputError("Name at least one algorithm.")
        for entry in self.entries.values():
            entry.create()
        object.__setattr__(self, "baseline", self.baseline or next(iter(self.entries)))
        if self.baseline not in self.entries:
            raise InputError(f"The baseline '{self.baseline}' is not one of: {', '.join(self.entries)}.")
        if not 1 <= self.seeds <= MOST_SEEDS:
            raise InputError(f"The number of seeds must be from 1 to {MOST_SEEDS}, not {self.seeds}.")
        if self.first_seed < 0:
            raise InputError(f"The first seed must be 0 or more, not {self.first_seed}.")
        if self.sample_users is not None and self.sample_users < 1:
            raise InputError(f"A sample needs 1 user or more, not {self.sample_users}.")

    @property
    def seed_range(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)
