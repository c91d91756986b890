"""What each of `hybrid`'s signals adds: the change when it is taken out and the rest are tuned again."""

import argparse
from pathlib import Path

from recommender import registry
from recommender.algorithms.hybrid import Hybrid
from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.runner import evaluate
from recommender.readers import read_dataset

FIGURES = {
    "Warm P@10": ("thesis", "warm", "precision"),
    "Cold P@10": ("thesis", "cold", "precision"),
    "Dislikes' share": ("dislikes", "all", "dislike_share"),
    "New films' P@10": ("new-films", "all", "precision"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=8)
    given = parser.parse_args()

    entries = {"all": Entry(Hybrid.name), "tuning": Entry(Hybrid.name, {"tune": "no"})}
    for signal in Hybrid.signal_types:
        others = tuple(other for other in Hybrid.signal_types if other is not signal)
        registry.ALGORITHMS[signal.name] = type("Without", (Hybrid,), {"signal_types": others})
        entries[signal.name] = Entry(signal.name)
    data = read_dataset(given.data)
    protocols = {protocol for protocol, _, _ in FIGURES.values()}
    results = {protocol: evaluate(data, Plan(entries, protocol, seeds=given.seeds)) for protocol in protocols}

    print("| Without |", " | ".join(FIGURES), "|\n|---" + "|---" * len(FIGURES) + "|")
    for label in list(entries)[1:]:
        ratios = [results[protocol].ratio(label, "all", *figure) for protocol, *figure in FIGURES.values()]
        cells = [
            f"{100 * (ratio.value - 1):+.1f}% ± {100 * (ratio.high - ratio.value):.1f}" for ratio in ratios
        ]
        print(f"| `{label}` |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
