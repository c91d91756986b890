"""What each stop of the adventure control, and franchise damping, cost in accuracy and gain in novelty.

python benchmarks/steering.py DATA_SET [--algorithm hybrid] [--seeds 3]
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from recommender import registry
from recommender.evaluation.metrics import TOP, measure
from recommender.evaluation.protocols import thesis
from recommender.ranking import NO_ITEM, candidate_scores
from recommender.readers import read_dataset
from recommender.steering import ADVENTURE_SPREADS, Steerer, Wishes
from recommender.titles.franchises import ALONE, MOST_TOGETHER

SETTINGS = [(0, False), *((stop, True) for stop in ADVENTURE_SPREADS)]
METRICS = ("precision", "novelty", "coverage")


def flooded(franchises: np.ndarray) -> bool:
    return np.bincount(franchises[franchises != ALONE]).max(initial=0) > MOST_TOGETHER


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--algorithm", default=registry.DEFAULT)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    data, figures = read_dataset(options.data), defaultdict(list)
    for seed in range(options.seeds):
        split = thesis(data, seed)
        rows, steerer = split.groups["warm"], Steerer(split.train)
        people = split.train.profiles.take(rows)
        scores = candidate_scores(registry.create(options.algorithm).fit(split.train), people)
        for stop, varied in SETTINGS:
            wishes = dict.fromkeys(range(len(rows)), Wishes(adventure=stop)) if stop else {}
            lists = np.full((len(rows), TOP), NO_ITEM)
            for row, picks in enumerate(steerer.lists(scores.copy(), people, wishes, TOP, varied=varied)):
                lists[row, : len(picks)] = picks["item"]
            found = measure(lists, split.liked[rows], split.disliked[rows], split.train)
            floods = np.mean(
                [flooded(steerer.franchises[films[films != NO_ITEM]]) for films in lists[:, :10]]
            )
            figures[stop, varied].append([*(found[name].curve[9] for name in METRICS), floods])
    print("| Stop | Damping | P@10 | Novelty | Coverage | Flooded |\n|---|---|---|---|---|---|")
    for (stop, varied), runs in figures.items():
        damping = "on" if varied else "off"
        precision, novelty, coverage, floods = np.mean(runs, axis=0)
        print(f"| {stop} | {damping} | {precision:.3f} | {novelty:.2f} | {coverage:.1%} | {floods:.1%} |")


if __name__ == "__main__":
    main()
