"""Replay a data set's raters as newcomers and compare orders of questions, or time the choice of one."""

import argparse
from pathlib import Path
from time import perf_counter

import numpy as np

from recommender import registry
from recommender.dataset import Dataset
from recommender.evaluation import intervals
from recommender.evaluation.replay import QUESTIONS, interview, newcomers, replay
from recommender.profiles import Profiles
from recommender.questions import Interviewer
from recommender.readers import read_dataset

TIMED_PEOPLE = 20


def compare(data: Dataset, algorithm: str, seeds: range, questions: int) -> None:
    runs, users = [], []
    for seed in seeds:
        people = newcomers(data, seed)
        users.append(people.user_ids)
        runs.append(replay(people, registry.create(algorithm), questions))
        means = (f"{name} {run['precision'].mean():.4f}" for name, run in runs[-1].items())
        print(f"Seed {seed}:", *means, flush=True)
    for figure in runs[0]["adaptive"]:
        print(f"\n{figure}, and adaptive's ratio to it with a 95% interval paired by user")
        found = {name: np.concatenate([run[name][figure] for run in runs]) for name in runs[0]}
        for name, values in found.items():
            ratio = "{:.3f} ({:.3f} to {:.3f})".format(*intervals.ratio(found["adaptive"], values, users))
            print(f"  {name:13}{values.mean():8.4f}  {'' if name == 'adaptive' else ratio}")


def time_questions(data: Dataset, questions: int) -> None:
    began = perf_counter()
    interviewer, seconds = Interviewer(data), []
    print(f"{data.profiles.ratings.nnz:,} ratings; preparing: {1000 * (perf_counter() - began):.0f} ms")

    def ask(profile: Profiles, unseen: list[int]) -> int | None:
        began = perf_counter()
        films = interviewer.next_films(profile, unseen)
        seconds.append(perf_counter() - began)
        return next(iter(films), None)

    interview(ask, data.profiles.ratings[:TIMED_PEOPLE], questions)
    median, slow = 1000 * np.percentile(seconds, [50, 95])
    print(f"One question: median {median:.1f} ms, 95th percentile {slow:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--algorithm", default=registry.DEFAULT, choices=registry.ALGORITHMS)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--questions", type=int, default=QUESTIONS)
    parser.add_argument("--time", action="store_true", help="measure speed instead of accuracy")
    given = parser.parse_args()
    data = read_dataset(given.data)
    if given.time:
        time_questions(data, given.questions)
    else:
        compare(
            data, given.algorithm, range(given.first_seed, given.first_seed + given.seeds), given.questions
        )


if __name__ == "__main__":
    main()
