"""The enriched model as one would first write it: a user at a time, on mlxtend, pandas and dicts."""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import pandas as pd
from mlxtend.frequent_patterns import fpgrowth
from mlxtend.preprocessing import TransactionEncoder

Tags = frozenset[int]


@dataclass
class Side:
    films: int
    patterns: set[Tags]
    direction: dict[int, float]
    mass: dict[int, float]


def mine(films: list[Tags], min_support: float, max_len: int | None) -> set[Tags]:
    if not any(films):
        return set()
    encoder = TransactionEncoder()
    table = pd.DataFrame(encoder.fit_transform(films), columns=encoder.columns_)
    return set(fpgrowth(table, min_support - 1e-9, use_colnames=True, max_len=max_len)["itemsets"])


def initial_model(
    ratings: dict[int, float], item_tags: list[Tags], min_support: float, max_len: int | None = None
) -> list[Side]:
    norm, total = math.hypot(*ratings.values()), sum(ratings.values())
    films: list[list[Tags]] = [[], []]
    weights: list[dict[int, list[float]]] = [defaultdict(list), defaultdict(list)]
    for item, stars in ratings.items():
        disliked = stars * len(ratings) < total
        films[disliked].append(item_tags[item])
        for tag in item_tags[item]:
            weights[disliked][tag].append(stars / norm)
    sides = []
    for own_films, own in zip(films, weights, strict=True):
        patterns = mine(own_films, min_support, max_len)
        means = {tag: fmean(own[tag]) for tag in set().union(*patterns)}
        length = math.hypot(*means.values())
        mass = {
            tag: len(own[tag]) * fmean(fmean(side[tag]) for side in weights if tag in side) for tag in means
        }
        sides.append(
            Side(len(own_films), patterns, {tag: mean / length for tag, mean in means.items()}, mass)
        )
    return sides


def enriched_mass(own: Side, others: list[Side], neighbours: int) -> dict[int, float]:
    def similarity(other: Side) -> float:
        return round(sum(value * other.direction.get(tag, 0) for tag, value in own.direction.items()), 9)

    mass = dict(own.mass)
    for other in heapq.nlargest(neighbours, others, key=similarity):
        for pattern in other.patterns - own.patterns:
            if not pattern.isdisjoint(own.mass):
                mass.update({tag: other.mass[tag] for tag in pattern if tag not in mass})
    return mass


def top_items(
    own: list[Side], others: list[list[Side]], unrated: dict[int, Tags], neighbours: int, count: int
) -> list[int]:
    liked, disliked = (
        enriched_mass(own[side], [other[side] for other in others], neighbours) for side in (0, 1)
    )
    liked_total, disliked_total = (
        len(liked) + len(disliked) + sum(mass.values()) for mass in (liked, disliked)
    )
    odds = {
        tag: math.log((1 + liked.get(tag, 0)) / liked_total * disliked_total / (1 + disliked.get(tag, 0)))
        for tag in {*liked, *disliked}
    }
    prior = math.log((own[0].films + 1) / (own[1].films + 1))
    scores = {item: round(prior + sum(odds.get(tag, 0) for tag in tags), 9) for item, tags in unrated.items()}
    return heapq.nlargest(count, scores, key=scores.__getitem__)
