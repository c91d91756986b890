"""`hybrid` beside `implicit`'s ALS: fit plus top 10 for everyone, in process and from file to file."""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
from als_peer import fit_and_rank
from scipy.sparse import csr_matrix

from recommender.algorithms.hybrid import Hybrid
from recommender.ranking import recommend
from recommender.readers import read_dataset

TIMED_PROFILES = 200


def seconds(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def compare(title: str, ours: Callable[[], object], theirs: Callable[[], object], runs: int) -> None:
    hybrid, als = np.median([(seconds(ours), seconds(theirs)) for _ in range(runs)], axis=0)
    print(f"{title}: hybrid {hybrid:.2f} s, ALS {als:.2f} s, ratio {hybrid / als:.2f}", flush=True)


def command(*arguments: object) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder in the MovieLens layout")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--files-only", action="store_true", help="for large data: skip the rest")
    given, here = parser.parse_args(), Path(__file__).parent

    with tempfile.TemporaryDirectory() as folder:
        ours = command(here.parent / "manage.py", "recommend", given.data, "--output", f"{folder}/ours.csv")
        compare(
            "File to file", ours, command(here / "als_peer.py", given.data, f"{folder}/als.csv"), given.runs
        )
    print(f"Peak memory of either: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20:.2f} GiB")
    if given.files_only:
        return

    data = read_dataset(given.data)
    for tune in ("yes", "no"):
        compare(
            f"In process, tune={tune}",
            lambda tune=tune: recommend(Hybrid(tune=tune).fit(data), data.profiles, 10),
            lambda: fit_and_rank(csr_matrix(data.profiles.ratings)),
            given.runs,
        )
    model = Hybrid(tune="no").fit(data)
    people = [data.profiles.take(np.array([row])) for row in range(min(TIMED_PROFILES, len(data.profiles)))]
    times = [seconds(lambda person=person: recommend(model, person, 10)) for person in people]
    print(
        "One profile: median {:.1f} ms, 95th percentile {:.1f} ms".format(
            *1000 * np.percentile(times, [50, 95])
        )
    )


if __name__ == "__main__":
    main()
