"""Choosing parameters for each group of users, from the training data alone."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from recommender import registry
from recommender.dataset import Dataset
from recommender.evaluation.lists import top_lists
from recommender.evaluation.metrics import hits, ndcg
from recommender.evaluation.plan import Entry
from recommender.evaluation.protocols import NobodyToTest, Protocol
from recommender.evaluation.split import Split

ENOUGH_USERS, MOST_SPLITS = 600, 10
FEWEST_TO_DROP, STANDARD_ERRORS = 50, 2.5  # the evidence on which a candidate leaves the race


def validation_splits(protocol: Protocol, train: Dataset, random: np.random.Generator) -> list[Split]:
    """The protocol applied to the training data, again and again until its smallest group has enough users.

    Empty when the training data is too small to split.
    """
    splits: list[Split] = []
    users = 0
    for _ in range(MOST_SPLITS if protocol.repeatable else 1):
        try:
            split = protocol.split(train, random)
        except NobodyToTest:
            continue
        splits.append(split)
        users += min(len(rows) for group, rows in split.groups.items() if group not in protocol.tuned_like)
        if users >= ENOUGH_USERS:
            break
    return splits


def candidates(entry: Entry) -> list[dict[str, Any]]:
    """Every combination in the grid of the parameters left open. The defaults come first and so win ties."""
    grid = registry.find(entry.algorithm).grid
    names = [name for name in grid if name not in entry.parameters]
    config = entry.create().config
    defaults = tuple(getattr(config, name) for name in names)
    combinations = dict.fromkeys([defaults, *product(*(grid[name] for name in names))])
    return [dict(zip(names, values, strict=True)) for values in combinations]


def tune(entry: Entry, protocol: Protocol, splits: Sequence[Split]) -> dict[str, dict[str, Any]]:
    """For each group that could be validated, the candidate with the best mean NDCG@10.

    It is a race (Maron and Moore 1993): one fit serves all groups, and a candidate clearly behind a group's
    leader is not tried for that group on further splits.
    """
    options = candidates(entry)
    if len(options) == 1:
        return {}
    groups = {group for split in splits for group in split.groups if group not in protocol.tuned_like}
    races = {group: {option: np.zeros(0) for option in range(len(options))} for group in sorted(groups)}
    for split in splits:
        undecided = [group for group, race in races.items() if len(race) > 1 and group in split.groups]
        for option, parameters in enumerate(options):
            if wanted := [group for group in undecided if option in races[group]]:
                for group, gains in _gains(entry, parameters, split, wanted).items():
                    races[group][option] = np.append(races[group][option], gains)
        races.update({group: _contenders(races[group]) for group in undecided})
    return {group: options[_leader(race)] for group, race in races.items()}


def _gains(
    entry: Entry, parameters: dict[str, Any], split: Split, groups: list[str]
) -> dict[str, np.ndarray]:
    gains = {}
    for group, lists in top_lists(entry.create(**parameters).fit(split.train), split, groups).items():
        liked = split.liked[split.groups[group]]
        by_user = ndcg(hits(lists, liked), np.diff(liked.indptr)).by_user
        assert by_user is not None
        gains[group] = np.nan_to_num(by_user[:, -1])
    return gains


def _leader(race: dict[int, np.ndarray]) -> int:
    return max(race, key=lambda option: race[option].mean())


def _contenders(race: dict[int, np.ndarray]) -> dict[int, np.ndarray]:
    best = race[_leader(race)]
    if len(best) < FEWEST_TO_DROP:
        return race
    return {
        option: gains
        for option, gains in race.items()
        if (best - gains).mean() <= STANDARD_ERRORS * (best - gains).std() / np.sqrt(len(best))
    }
