"""Time the enriched model and pattern mining, beside a plain per-user mlxtend pipeline."""

import argparse
import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import plain_pipeline

from recommender.algorithms.enriched import Enriched, UserModel
from recommender.dataset import Dataset
from recommender.maths.sparse import cell_rows, row_columns
from recommender.patterns import enriching, mine
from recommender.profiles import Profiles
from recommender.ranking import best, blocks
from recommender.readers import read_dataset

TOP = 10


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    """The median of several runs."""
    times = []
    for _ in range(runs):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return float(np.median(times))


def report(label: str, times: list[float]) -> None:
    print(f"{label}: median {np.median(times) * 1000:.1f} ms, worst {max(times) * 1000:.1f} ms", flush=True)


def rebuild(model: Enriched, profiles: Profiles) -> tuple[list[list[int]], list[UserModel]]:
    """Each person's top items and models."""
    lists, users = [], []
    for block in blocks(model, profiles):
        scores, models = model.score_with_models(block)
        scores[cell_rows(block.ratings), block.ratings.indices] = -np.inf
        lists += best(scores, TOP).items.tolist()
        users += models
    return lists, users


def mine_page(model: Enriched, user: UserModel, everyone: list[UserModel]) -> None:
    """The person's patterns, every neighbour's, and those that enrich, with nothing cached."""
    item_tags, min_support = model.data.item_tags, model.config.min_support
    for name, side in vars(user).items():
        mine(item_tags, side.items, min_support)
        classes = (getattr(everyone[row], name).items for row in side.neighbours)
        theirs = [mine(item_tags, items, min_support).patterns for items in classes]
        enriching(item_tags, side.items, min_support, theirs)


def measure_mining(model: Enriched, users: list[UserModel], sample: list[int]) -> None:
    mine_class = partial(mine, model.data.item_tags, min_support=model.config.min_support)
    costs = np.array(
        [[seconds(partial(mine_class, side.items)) for side in vars(user).values()] for user in users]
    )
    report("Mining one user's own patterns", costs.sum(axis=1).tolist())
    page_costs = [
        costs[row].sum() + costs[user.positive.neighbours, 0].sum() + costs[user.negative.neighbours, 1].sum()
        for row, user in enumerate(users)
    ]
    for label, rows in (("sampled users", sample), ("the 10 costliest users", np.argsort(page_costs)[-10:])):
        pages = [seconds(partial(mine_page, model, users[row], users)) for row in rows]
        report(f"Mining a whole page, {label}", pages)


def give_up(*_: object) -> None:
    raise TimeoutError


def run_plain(model: Enriched, rows: list[int], limit: float) -> dict[int, tuple[float, list[int]]]:
    """Seconds and top items for each of the rows that finishes within the limit."""
    data, config = model.data, model.config
    item_tags = [frozenset(row_columns(data.item_tags, item).tolist()) for item in range(len(data.catalogue))]
    own_rows = (data.profiles.ratings[[row]] for row in range(len(data.profiles)))
    ratings = [dict(zip(own.indices.tolist(), own.data.tolist(), strict=True)) for own in own_rows]
    # Neighbours' patterns come free and stop at pairs, which changes no score and favours the plain pipeline.
    everyone = [plain_pipeline.initial_model(own, item_tags, config.min_support, 2) for own in ratings]
    signal.signal(signal.SIGALRM, give_up)
    finished = {}
    for row in rows:
        others = everyone[:row] + everyone[row + 1 :]
        unrated = {item: tags for item, tags in enumerate(item_tags) if item not in ratings[row]}
        start = perf_counter()
        try:
            signal.setitimer(signal.ITIMER_REAL, limit)
            own = plain_pipeline.initial_model(ratings[row], item_tags, config.min_support)
            listed = plain_pipeline.top_items(own, others, unrated, config.neighbours, TOP)
            signal.setitimer(signal.ITIMER_REAL, 0)
        except TimeoutError:
            continue
        finished[row] = perf_counter() - start, listed
    return finished


def measure(data: Dataset, sample: list[int], limit: float) -> None:
    model, people = Enriched().fit(data), len(data.profiles)
    lists, users = rebuild(model, data.profiles)
    profiles = (data.profiles.take(np.array([row])) for row in range(people))
    report(f"One user's models and top {TOP}", [seconds(partial(rebuild, model, one)) for one in profiles])
    measure_mining(model, users, sample)

    ours = seconds(lambda: rebuild(Enriched().fit(data), data.profiles))
    print(f"Fit and rebuild all {people} users: {ours:.2f} s, {ours / people * 1000:.2f} ms a user")
    plain = run_plain(model, sample, limit)
    print(f"Plain pipeline: {len(plain)} of {len(sample)} users finished within {limit:g} s each")
    if plain:
        mean = np.mean([taken for taken, _ in plain.values()])
        same = sum(listed == lists[row] for row, (_, listed) in plain.items())
        print(
            f"  {mean * 1000:.1f} ms a user, {mean * people / ours:.0f} times ours; {same} lists equal ours"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="a data set's folder or zip")
    parser.add_argument(
        "--users", type=int, default=60, help="sampled for whole pages and the plain pipeline"
    )
    parser.add_argument(
        "--limit", type=float, default=2, help="seconds that the plain pipeline gets per user"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    data = read_dataset(options.path)
    sample = np.random.default_rng(options.seed).permutation(len(data.profiles))[: options.users]
    measure(data, sample.tolist(), options.limit)


if __name__ == "__main__":
    main()
