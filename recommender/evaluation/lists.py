"""Asking a fitted model for the lists that are measured."""

import numpy as np

from recommender.algorithm import Algorithm
from recommender.evaluation.metrics import TOP
from recommender.evaluation.split import Split
from recommender.ranking import NO_ITEM, recommend


def top_lists(model: Algorithm, split: Split, groups: list[str]) -> dict[str, np.ndarray]:
    """Each group's users × TOP items, scored in blocks. Someone in two groups is scored once."""
    rows = np.unique(np.concatenate([split.groups[group] for group in groups]))
    items = recommend(model, split.train.profiles.take(rows), TOP, split.allowed).items
    items = np.pad(items, ((0, 0), (0, TOP - items.shape[1])), constant_values=NO_ITEM)
    return {group: items[np.searchsorted(rows, split.groups[group])] for group in groups}
