"""Time the enriched model on generated data of any size. It says nothing about accuracy."""

import argparse
import resource
from functools import partial

import numpy as np
from engine import TOP, rebuild, report, seconds

from recommender.algorithms.enriched import Enriched
from recommender.dataset import Dataset
from recommender.profiles import Profiles, Taggings, rating_matrix
from recommender.ranking import recommend

TAGS = 5_000
TAG_DRAWS_PER_FILM = 35


def generate(users: int, films: int, ratings: int) -> Dataset:
    """Seeded, with power laws for tags and films and log-normal activity. Repeated draws count once."""
    random = np.random.default_rng(0)

    def draw(weights: np.ndarray, size: int | tuple[int, int]) -> np.ndarray:
        return random.choice(len(weights), size, p=weights / weights.sum())

    tags = draw(1 / np.arange(5, TAGS + 5), (films, TAG_DRAWS_PER_FILM))
    catalogue = Dataset.from_records(
        {film: map(str, own) for film, own in enumerate(tags.tolist())}
    ).catalogue
    raters = draw(random.lognormal(size=users), ratings)
    rated = draw(1 / np.arange(100, films + 100), ratings)
    matrix, times = rating_matrix(
        raters, rated, random.integers(1, 6, ratings), np.zeros(ratings), (users, films)
    )
    return Dataset(catalogue, np.arange(users), Profiles(matrix, times, Taggings.none(), np.arange(users)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("users", "films", "ratings"):
        parser.add_argument(name, type=int)
    data, model = generate(**vars(parser.parse_args())), Enriched()
    print(
        f"{data.profiles.ratings.nnz:,} distinct ratings; fit: {seconds(partial(model.fit, data), 1):.1f} s"
    )
    batch = data.profiles.take(np.arange(min(6_000, len(data.profiles))))
    profiles = (batch.take(np.array([row])) for row in range(min(100, len(batch))))
    report(f"One user's models and top {TOP}", [seconds(partial(rebuild, model, one)) for one in profiles])
    print(f"Top {TOP} for {len(batch):,} users: {seconds(partial(recommend, model, batch, TOP), 1):.1f} s")
    print(
        f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GiB"
    )  # KiB on Linux


if __name__ == "__main__":
    main()
