from dataclasses import replace

from recommender.dataset import Dataset
from recommender.evaluation.protocols import PROTOCOLS

# The other two need longer histories and later films, and have data of their own.
FITTING_PROTOCOLS = sorted(PROTOCOLS.keys() - {"club", "later-films"})


def planted(random, users=40, films=80):
    """Simulated raters in two camps. Each loves 18 films of its own camp and hates 8 of the other."""
    ratings, taggings = {}, []
    for user in range(users):
        own, other = (random.permutation(range(camp % 2, films, 2)).tolist() for camp in (user, user + 1))
        ratings[user] = {film: random.choice([4.5, 5]) for film in own[:18]}
        ratings[user] |= {film: random.choice([1, 1.5]) for film in other[:8]}
        taggings += [(user, film, f"word {film % 6}") for film in own[10:20]]  # two are not rated
    tags = {film: [f"camp {film % 2}", f"kind {film % 7}"] for film in range(films)}
    data = Dataset.from_records(tags, ratings, taggings)
    profiles = data.profiles
    dated = replace(profiles.taggings, times=random.integers(1, 1000, len(profiles.taggings)))
    times = 1000 + random.permutation(profiles.ratings.nnz)
    return replace(data, profiles=replace(profiles, times=times, taggings=dated))
