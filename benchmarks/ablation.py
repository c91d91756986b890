"""What each of `hybrid`'s signals adds: the change when it is taken out and the rest are tuned again."""

import argparse
from pathlib import Path

from accuracy import OURS, cases, observe, row

from recommender.algorithms.hybrid import Hybrid
from recommender.evaluation import intervals

# A group of accuracy.py's cases, the place of one in it, and the signals that matter there.
FROM_CATALOGUE = ("fame", "mainstream", "acclaim", "tag-lift", "tag-opinion", "era")
FROM_RATERS = [
    signal.name for signal in Hybrid.signal_types if signal.name not in (*FROM_CATALOGUE[:3], "uptake")
]
ABLATIONS = {
    "club": ("clubs", 0, FROM_CATALOGUE),
    "histories": ("sharing", 3, FROM_CATALOGUE),
    "thesis": ("thesis", 0, FROM_RATERS),
    "dislikes": ("dislikes", 0, ("liked-co-occurrence", "residuals", "reception", "tag-opinion")),
    "later-films": ("new_films", 2, ("uptake", "recency")),
}


def without(name: str) -> type[Hybrid]:
    others = tuple(signal for signal in Hybrid.signal_types if signal.name != name)
    return type("Without", (Hybrid,), {"signal_types": others})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds the data sets, each in a folder of its name")
    parser.add_argument("--cases", nargs="+", choices=ABLATIONS, default=[*ABLATIONS])
    parser.add_argument("--first-seed", type=int, default=3000)
    parser.add_argument("--seeds", type=int, default=4)
    given = parser.parse_args()
    groups = cases(given.folder, range(given.first_seed, given.first_seed + given.seeds))
    for group, place, names in map(ABLATIONS.__getitem__, given.cases):
        case = list(groups[group]())[place]
        found = observe(case, {OURS: Hybrid, **{name: without(name) for name in names}})
        row("Without", *(f"{case.title}, {title}" for title, _, _ in case.figures))
        for name in names:
            ratios = [
                intervals.ratio(found[name, figure][0], *found[OURS, figure]) for figure in case.figures
            ]
            row(
                f"`{name}`",
                *(f"{100 * (value - 1):+.1f}% ± {100 * (high - value):.1f}" for value, _, high in ratios),
            )


if __name__ == "__main__":
    main()
