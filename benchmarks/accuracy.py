"""`hybrid` against the strongest peer, as ratios with 95% intervals. Prints the table of the figures page.

Each peer runs at several settings, and the best on the test data is shown, which favours the peer.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from accuracy_data import on_starter, outside, published_split, undated

from recommender import registry
from recommender.algorithm import Algorithm
from recommender.algorithms.hybrid import Hybrid
from recommender.dataset import Dataset
from recommender.evaluation import intervals, protocols
from recommender.evaluation.lists import top_lists
from recommender.evaluation.metrics import measure, pooled
from recommender.evaluation.split import Split
from recommender.maths.sparse import row_columns
from recommender.readers import read_dataset

Models = Mapping[str, Callable[[], Algorithm]]
Figure = tuple[str, str, str]  # title, group, metric

OURS = "hybrid"
PRECISION = (("P@10", "all", "precision"),)
WARM_AND_COLD = (("warm P@10", "warm", "precision"), ("cold P@10", "cold", "precision"))
DISLIKES = (("Disliked@10", "all", "dislike_share"),)
NORMALISED = {"damping": 0.5, "dropout": 1, "debiasing": 0.1}
read = cache(read_dataset)


class Order(Algorithm):
    """The catalogue's own order, the same for everyone."""

    def learn(self):
        pass

    def score(self, profiles):
        return np.tile(-np.arange(len(self.data.catalogue), dtype=float), (len(profiles), 1))

    def explain(self, profile, items):
        return [[] for _ in items]


class Trending(Order):
    """Popularity in which a rating's weight halves with every so many years of its age."""

    def __init__(self, years):
        super().__init__()
        self.half_life = years * 365.25 * 24 * 3600

    def score(self, profiles):
        people = self.data.profiles
        weights = people.ratings.data * 0.5 ** ((people.times.max() - people.times) / self.half_life)
        return np.tile(
            np.bincount(people.ratings.indices, weights, len(self.data.catalogue)), (len(profiles), 1)
        )


class Alone(Hybrid):
    """As if there were no other raters."""

    def fit(self, data):
        people, nothing = data.profiles, np.zeros(0, bool)
        return super().fit(replace(data, profiles=people.keep(np.zeros(people.ratings.nnz, bool), nothing)))


def settings(label: str, name: str, parameter: str, values: Iterable[float], **fixed: object) -> Models:
    return {
        f"{label} {value}": partial(registry.create, name, **{parameter: value}, **fixed) for value in values
    }


PEERS = {
    **settings("EASE", "ease", "regularisation", (200, 500)),
    **settings("star-weighted EASE", "ease", "regularisation", (100, 200, 500, 1000), feedback="stars"),
    **settings("normalised EASE", "ease", "regularisation", (100, 200), feedback="stars", **NORMALISED),
    **settings("user kNN", "user-knn", "neighbours", (80, 160, 320)),
    **settings("ALS", "als", "factors", (32,), feedback="stars"),
    "popular": partial(registry.create, "popular"),
}
CAREFUL_PEERS = settings("EASE on liked films", "ease", "regularisation", (100, 200, 500), feedback="liked")
TAG_PEERS = settings("`vector`, coverage", "vector", "coverage", (0, 0.02, 0.05, 0.1, 0.3))


@dataclass(frozen=True)
class Case:
    title: str
    splits: Iterable[Split]
    figures: tuple[Figure, ...]
    peers: Models
    fit_on: Dataset | None = None  # in place of each split's training data


def cases(folder: Path, seeds: range) -> dict[str, Callable[[], Iterator[Case]]]:
    def drawn(protocol, data, times=1, **options):
        return (
            protocol(data, seed, **options) for seed in range(seeds.start, seeds.start + times * len(seeds))
        )

    def thesis():
        for name in ("films-592", "films-9742", "ml-100k"):
            yield Case(f"`{name}`", drawn(protocols.thesis, read(folder / name)), WARM_AND_COLD, PEERS)
        blind = undated(read(folder / "films-592"))
        yield Case("`films-592`, undated", drawn(protocols.thesis, blind), WARM_AND_COLD, PEERS)

    def dislikes():
        for name in ("films-592", "ml-100k"):
            yield Case(f"`{name}`", drawn(protocols.dislikes, read(folder / name)), DISLIKES, CAREFUL_PEERS)

    def new_films():
        for name in ("films-592", "films-9742"):
            yield Case(
                f"`{name}`, new films", drawn(protocols.new_films, read(folder / name)), PRECISION, TAG_PEERS
            )
        later = drawn(protocols.later_films, read(folder / "films-9742"), 5)
        trending = {f"trending, half-life {years}": partial(Trending, years) for years in (0.5, 1, 2, 4)}
        peers = {
            **trending,
            **settings("star-weighted EASE", "ease", "regularisation", (100,), feedback="stars"),
        }
        yield Case("`films-9742`, later films", later, PRECISION, peers)

    def clubs():
        members = on_starter(read(folder / "films-9742"))
        peers = {"the starter's order": Order}
        yield Case("A club of 8", drawn(protocols.club, members, 25), PRECISION, peers)
        crowd = on_starter(read(folder / "movietweetings-100k"), members.catalogue.years.max())
        private = map(outside, drawn(protocols.club, members, members=len(members.profiles)))
        yield Case("Members, with MovieTweetings as the crowd", private, PRECISION, PEERS, crowd)

    def sharing():
        members, peers = on_starter(read(folder / "films-9742")), {"each alone": Alone}
        for size in (1, 2, 4, 8, 20, 50):
            splits = drawn(protocols.club, members, max(1, 50 // size), members=size, kept=10**6)
            yield Case(f"A club of {size} who share whole histories", splits, PRECISION, peers)

    def epinions():
        split, figures = [published_split(folder / "epinions-split")], (("NDCG@10", "all", "ndcg"),)
        yield Case("Epinions", split, figures, settings("EASE", "ease", "regularisation", (238.56,)))
        peers = settings("normalised EASE", "ease", "regularisation", (100, 200), **NORMALISED)
        yield Case("Epinions", split, figures, peers)

    return {work.__name__: work for work in (clubs, sharing, thesis, dislikes, new_films, epinions)}


def observe(case: Case, models: Models) -> dict[tuple[str, Figure], tuple[np.ndarray, list[np.ndarray]]]:
    """For each model and figure: every tested user's value, split after split, and who they are."""
    found: dict[tuple[str, Figure], list[tuple[np.ndarray, np.ndarray]]] = {}
    fitted = {label: create().fit(case.fit_on) for label, create in models.items()} if case.fit_on else {}
    for split in case.splits:
        for label, create in models.items():
            model = fitted.get(label) or create().fit(split.train)
            lists = top_lists(model, split, [group for _, group, _ in case.figures])
            for figure in case.figures:
                rows = split.groups[figure[1]]
                measures = measure(lists[figure[1]], split.liked[rows], split.disliked[rows], split.train)
                found.setdefault((label, figure), []).append((measures[figure[2]].by_user[:, -1], rows))
    return {
        key: (np.concatenate([values for values, _ in runs]), [rows for _, rows in runs])
        for key, runs in found.items()
    }


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def interval(ours: np.ndarray, theirs: np.ndarray, users: list[np.ndarray]) -> str:
    return "{:.2f} ({:.2f}–{:.2f})".format(*intervals.ratio(ours, theirs, users))


def compare(case: Case) -> None:
    found = observe(case, {OURS: Hybrid, **case.peers})
    for figure in case.figures:
        means = {label: np.nanmean(found[label, figure][0]) for label in case.peers}
        peer = (min if figure in DISLIKES else max)(means, key=means.__getitem__)
        (ours, users), (theirs, _) = found[OURS, figure], found[peer, figure]
        cells = f"{np.nanmean(ours):.3f}", f"{peer}: {means[peer]:.3f}", interval(ours, theirs, users)
        row(f"{case.title}, {figure[0]}", *cells)


def compare_stars(name: str, folder: Path, seeds: range) -> None:
    data, errors, terms, users = read(folder / name), [], [], []
    for seed in seeds:
        split = protocols.dislikes(data, seed)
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
    row(f"`{name}`, RMSE of stars", f"{ours:.3f}", f"biases: {theirs:.3f}", ratio)


def main() -> None:
    names = [*cases(Path(), range(0)), "stars"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds the data sets, each in a folder of its name")
    parser.add_argument("--cases", nargs="+", choices=names, default=names)
    parser.add_argument("--first-seed", type=int, default=3000)
    parser.add_argument("--seeds", type=int, default=4)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    row("Case", "`hybrid`", "Strongest peer", "Ratio")
    row(*["---"] * 4)
    for name in given.cases:
        if name == "stars":
            compare_stars("films-592", given.folder, seeds)
        else:
            for case in cases(given.folder, seeds)[name]():
                compare(case)


if __name__ == "__main__":
    main()
