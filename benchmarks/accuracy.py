"""`hybrid` against tuned peers, as ratios with 95% intervals. Prints a table of docs/reference/figures.md."""

import argparse
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from recommender.algorithm import Algorithm
from recommender.algorithms.hybrid import Hybrid
from recommender.dataset import Dataset
from recommender.evaluation import intervals
from recommender.evaluation.metrics import pooled
from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.protocols import dislikes
from recommender.evaluation.runner import evaluate
from recommender.maths.sparse import row_columns
from recommender.readers import read_dataset

OURS, UNDATED, PLAIN_EASE = "hybrid", "hybrid, no timestamps", "ease on rated"
PEERS = ("ease", "als", "user-knn", "item-knn", "popular")
ENTRIES = {PLAIN_EASE: Entry("ease", {"feedback": "rated"})}
PRECISION = (("P@10", "all", "precision", 10),)
WARM_AND_COLD = (("warm P@10", "warm", "precision", 10), ("cold P@10", "cold", "precision", 10))
THESIS = (WARM_AND_COLD[0], ("warm RK@10", "warm", "rank_score", 10), WARM_AND_COLD[1])
DISLIKES = (("dislikes' share", "all", "dislike_share", 10),)


@dataclass(frozen=True)
class Case:
    data: str
    protocol: str
    figures: tuple[tuple[str, str, str, int], ...]  # title, group, metric, N
    peers: tuple[str, ...] = PEERS
    also: tuple[str, ...] = ()  # further entries to show
    users: int | None = None
    seed_factor: int = 1  # for a case with so few users that it needs many more seeds
    tune: bool = True


def settings(algorithm: str, parameter: str, values: tuple[int, ...], **fixed: str) -> list[str]:
    """A peer for each value, where tuning would take hours. The best on the test data is the one shown."""
    entries = {f"{algorithm} {value}": Entry(algorithm, {parameter: value, **fixed}) for value in values}
    ENTRIES.update(entries)
    return list(entries)


CASES = {
    "592": Case("films-592", "thesis", THESIS, also=(PLAIN_EASE, UNDATED)),
    "9742": Case("films-9742", "thesis", THESIS, also=(PLAIN_EASE, UNDATED)),
    "dislikes": Case("films-592", "dislikes", DISLIKES, ("ease",), (PLAIN_EASE,)),
    "new-films": Case("films-592", "new-films", PRECISION, ("vector",)),
    "new-films-9742": Case("films-9742", "new-films", PRECISION, ("vector",)),
    "time": Case("films-592", "time", PRECISION),
    "20-raters": Case("films-592", "thesis", WARM_AND_COLD, (*PEERS, "vector"), users=20, seed_factor=8),
    "lastfm": Case(
        "hetrec2011-lastfm-2k",
        "tagging",
        (("P@3", "all", "precision", 3),),
        (
            *settings("ease", "regularisation", (25, 50, 100, 200)),
            *settings("user-knn", "neighbours", (40, 80, 160)),
            *settings("weighted-tags", "neighbours", (50, 100)),
            "als",
        ),
        tune=False,
    ),
    "movietweetings": Case(
        "movietweetings-100k",
        "thesis",
        WARM_AND_COLD,
        (
            *settings("ease", "regularisation", (50, 100, 400), feedback="stars"),
            *settings("als", "factors", (16, 64), feedback="stars"),
            *settings("user-knn", "neighbours", (320,)),
            "popular",
        ),
        tune=False,
    ),
}
read = cache(read_dataset)


def undated(data: Dataset) -> Dataset:
    return replace(data, profiles=replace(data.profiles, times=np.zeros_like(data.profiles.times)))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def interval(ours: np.ndarray, theirs: np.ndarray, users: list[np.ndarray]) -> str:
    return "{:.2f} ({:.2f}–{:.2f})".format(*intervals.ratio(ours, theirs, users))


def compare(case: Case, folder: Path, seeds: range) -> None:
    data = read(folder / case.data)
    labels = [label for label in (OURS, *case.peers, *case.also) if label != UNDATED]
    entries = {label: ENTRIES.get(label, Entry(label)) for label in labels}
    plan = Plan(
        entries,
        case.protocol,
        OURS,
        len(seeds) * case.seed_factor,
        seeds.start,
        tune=case.tune,
        sample_users=case.users,
    )
    results = evaluate(data, plan)
    blind = UNDATED in case.also and evaluate(undated(data), replace(plan, entries={OURS: entries[OURS]}))
    where = f"{case.data}, {f'{case.users} raters' if case.users else case.protocol}"
    for title, *figure in case.figures:
        peer = results.best(case.peers, *figure)
        ours, theirs = (results.observations(label, *figure) for label in (OURS, peer))
        users = results.users(figure[0])
        cells = [
            f"{where}: {title}",
            f"{results.mean(OURS, *figure):.3f}",
            f"`{peer}` {results.mean(peer, *figure):.3f}",
            interval(ours, theirs, users),
            interval(blind.observations(OURS, *figure), theirs, users) if blind else "",
            interval(ours, results.observations(PLAIN_EASE, *figure), users)
            if PLAIN_EASE in case.also
            else "",
        ]
        row(*cells)


def compare_stars(name: str, folder: Path, seeds: range) -> None:
    data, errors, terms, users = read(folder / name), [], [], []
    for seed in seeds:
        split = dislikes(data, seed)
        model, hidden, squares = Hybrid(tune="no").fit(split.train), split.liked + split.disliked, []
        users.append(split.groups["all"])
        for user in users[-1]:
            profile, films = split.train.profiles.take(np.array([user])), row_columns(hidden, user)
            predictions = [kind.predict_stars(model, profile, films) for kind in (Hybrid, Algorithm)]
            misses = np.array(predictions) - data.profiles.ratings[[user]].toarray()[0, films]
            squares.append(np.square(misses).sum(axis=1))
        mean_square = pooled(np.array(squares), np.diff(hidden.indptr)[users[-1], None])
        errors.append(np.sqrt(mean_square.curve))
        terms.append((mean_square.by_user / errors[-1] + errors[-1]) / 2)  # the root, by the delta method
    ours, theirs = np.mean(errors, axis=0)
    ratio = interval(*np.concatenate(terms).T, users)
    row(f"{name}: RMSE of stars", f"{ours:.3f}", f"biases {theirs:.3f}", ratio, "", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds the data sets, each in a folder of its name")
    parser.add_argument("--cases", nargs="+", choices=[*CASES, "stars"], default=[*CASES, "stars"])
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=8)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    row("Case", "`hybrid`", "Best peer", "Ratio", "Without timestamps", "Against plain EASE")
    row(*["---"] * 6)
    for name in given.cases:
        if name in CASES:
            compare(CASES[name], given.folder, seeds)
        else:
            for films in ("films-592", "films-9742"):
                compare_stars(films, given.folder, seeds)


if __name__ == "__main__":
    main()
