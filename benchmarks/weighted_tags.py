"""Time weighted-tags, then compare it and its baselines on a held-out fifth of each person's items."""

import argparse
import resource
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from scipy.sparse import csr_array

from recommender import registry
from recommender.algorithms.implied_taggings import collected
from recommender.dataset import Dataset
from recommender.evaluation.split import without
from recommender.maths.sparse import incidence, row_columns, row_sums
from recommender.ranking import NO_ITEM, recommend
from recommender.readers import read_dataset

NAMES = [
    "weighted-tags",
    "tf-iuf",
    "tag-fusion",
    "tag-clusters",
    "tag-rules",
    "taxonomy",
    "user-knn",
    "popular",
]


def hold_out(data: Dataset, seed: int, rounding: str) -> tuple[Dataset, csr_array]:
    """Training data, and people × items: a fifth of the items of everyone with five or more."""
    random, people = np.random.default_rng(seed), data.profiles
    owned = collected(people)
    sizes = np.diff(owned.indptr)
    counts = (sizes >= 5) * ((sizes + (2 if rounding == "nearest" else 0)) // 5)
    items = [random.choice(row_columns(owned, row), count, replace=False) for row, count in enumerate(counts)]
    held = incidence(np.repeat(np.arange(len(people)), counts), np.concatenate(items), owned.shape)
    return without(data, held), held


def measure_speed(data: Dataset) -> None:
    start = perf_counter()
    model = registry.create("weighted-tags").fit(data)
    fitted = perf_counter()
    recommend(model, data.profiles, 10)
    ranked = perf_counter()
    sample = [data.profiles.take(np.array([row])) for row in range(min(100, len(data.profiles)))]
    singles = perf_counter()
    for profile in sample:
        recommend(model, profile, 10)
    each = (perf_counter() - singles) / len(sample)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"fit {fitted - start:.2f} s, top 10 for {len(data.profiles):,} people {ranked - fitted:.2f} s")
    print(f"one person {each * 1000:.1f} ms, peak memory {peak:.0f} MiB", flush=True)


def measure_accuracy(name: str, training: Dataset, held: csr_array) -> None:
    rows = np.flatnonzero(row_sums(held))
    start = perf_counter()
    top = recommend(registry.create(name).fit(training), training.profiles.take(rows), 3).items
    seconds = perf_counter() - start
    hits = (held[rows[:, None], top].toarray() * (top != NO_ITEM)).sum(axis=1)
    recall = np.mean(hits / row_sums(held)[rows])
    print(f"{name:14} P@3 {hits.mean() / 3:.3f}  R@3 {recall:.3f}  {seconds:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--algorithms", nargs="*", default=NAMES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounding", choices=("down", "nearest"), default="down", help="of the fifth")
    arguments = parser.parse_args()
    data = read_dataset(arguments.path)
    measure_speed(data)
    training, held = hold_out(data, arguments.seed, arguments.rounding)
    for name in arguments.algorithms:
        measure_accuracy(name, training, held)


if __name__ == "__main__":
    main()
