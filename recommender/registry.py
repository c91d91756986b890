"""Every algorithm by name, for the site, the commands and the evaluation alike."""

from typing import Any

from recommender.algorithm import Algorithm
from recommender.algorithms.enriched import Enriched, Initial
from recommender.algorithms.popular import Popular
from recommender.errors import InputError

DEFAULT = Enriched.name

ALGORITHMS: dict[str, type[Algorithm]] = {
    algorithm.name: algorithm for algorithm in (Enriched, Initial, Popular)
}


def find(name: str) -> type[Algorithm]:
    if name not in ALGORITHMS:
        raise InputError(f"Unknown algorithm '{name}'. Choose from: {', '.join(ALGORITHMS)}.")
    return ALGORITHMS[name]


def create(name: str, /, **parameters: Any) -> Algorithm:
    """An unfitted algorithm."""
    return find(name)(**parameters)
