"""Running a plan: for each seed, split, tune, fit, rank and measure."""

from collections.abc import Iterator
from dataclasses import asdict
from time import perf_counter
from typing import Any

import numpy as np

from recommender.config import Config
from recommender.dataset import Dataset
from recommender.evaluation.lists import top_lists
from recommender.evaluation.metrics import Measure, measure
from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.protocols import PROTOCOLS
from recommender.evaluation.results import Group, Results, Run, describe
from recommender.evaluation.split import Split, sample_users
from recommender.evaluation.tuning import candidates, tune, validation_splits
from recommender.progress import Progress, silent


def evaluate(data: Dataset, plan: Plan, progress: Progress = silent, source: str = "") -> Results:
    """A seed's figures depend on the data and that seed alone, whatever else the plan holds."""
    protocol, results = PROTOCOLS[plan.protocol], Results(plan, describe(data, source))
    tunable = plan.tune and any(len(candidates(entry)) > 1 for entry in plan.entries.values())
    steps, done = plan.seeds * len(plan.entries), 0
    progress("Evaluating", done, steps)
    for seed in plan.seed_range:
        sampling, splitting, validating = np.random.default_rng(seed).spawn(3)
        sample = sample_users(data, plan.sample_users, sampling) if plan.sample_users else data
        split = protocol.split(sample, splitting)
        validation = validation_splits(protocol, split.train, validating) if tunable else []
        for name, rows in split.groups.items():
            group = Group(seed, sample.user_ids[rows], float(split.train.profiles.counts[rows].mean()))
            results.groups.setdefault(name, []).append(group)
        for label, entry in plan.entries.items():
            started = perf_counter()
            tuned = tune(entry, protocol, validation)
            chosen = {group: tuned.get(protocol.tuned_like.get(group, group), {}) for group in split.groups}
            seconds = {"tune": perf_counter() - started, "fit": 0.0, "rank": 0.0}
            for name, config, measures in _test(entry, chosen, split, seconds):
                run = Run(seed, asdict(config), chosen[name], _compact(measures))
                results.runs.setdefault((label, name), []).append(run)
            results.seconds.setdefault(label, []).append(seconds)
            done += 1
            progress("Evaluating", done, steps)
    return results


def _compact(measures: dict[str, Measure]) -> dict[str, Measure]:
    """Every user's figures are kept for every seed, so they take half the room."""
    return {
        metric: Measure(found.curve, None if found.by_user is None else found.by_user.astype(np.float32))
        for metric, found in measures.items()
    }


def _test(
    entry: Entry, chosen: dict[str, dict[str, Any]], split: Split, seconds: dict[str, float]
) -> Iterator[tuple[str, Config, dict[str, Measure]]]:
    """Fits once for each distinct choice. Adds one fit's mean time, and all the ranking, to `seconds`."""
    sharing: dict[Config, list[str]] = {}
    for group, parameters in chosen.items():
        sharing.setdefault(entry.create(**parameters).config, []).append(group)
    for config, groups in sharing.items():
        started = perf_counter()
        model = entry.create(**chosen[groups[0]]).fit(split.train)
        fitted = perf_counter()
        lists = top_lists(model, split, groups)
        seconds["fit"] += (fitted - started) / len(sharing)
        seconds["rank"] += perf_counter() - fitted
        del model  # before the next is fitted
        for group in groups:
            rows = split.groups[group]
            yield group, config, measure(lists[group], split.liked[rows], split.disliked[rows], split.train)
