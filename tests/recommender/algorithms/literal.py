"""The enriched model from its definitions, listing every pattern, and inputs small enough for that."""

import math
from fractions import Fraction
from itertools import combinations
from statistics import fmean

from hypothesis import strategies as st

SIDES = ("positive", "negative")

supports = st.sampled_from([0.1, 0.2, 0.3, 0.5, 1.0])
films = st.lists(st.sets(st.sampled_from("abcdef")), min_size=1, max_size=12)


@st.composite
def communities(draw):
    """{item: tags} and {user: {item: stars}}, where ids equal positions."""
    item_tags = dict(enumerate(draw(films)))
    own = st.dictionaries(st.sampled_from(list(item_tags)), st.sampled_from([0.5, 1, 2, 3, 3.5, 4, 5]))
    return item_tags, dict(enumerate(draw(st.lists(own, min_size=2, max_size=7))))


def patterns(tag_sets, min_support):
    """{pattern: the films carrying it}."""
    tags = sorted(set().union(*tag_sets))
    subsets = (frozenset(some) for size in range(len(tags)) for some in combinations(tags, size + 1))
    counts = {subset: sum(subset <= film for film in tag_sets) for subset in subsets}
    return {
        subset: n for subset, n in counts.items() if Fraction(n, len(tag_sets)) >= Fraction(str(min_support))
    }


def enriches(pattern, own_patterns):
    return pattern not in own_patterns and any(own < pattern for own in own_patterns)


def initial_model(item_tags, ratings, min_support):
    norm = math.hypot(*ratings.values())
    liked = {item for item, stars in ratings.items() if stars * len(ratings) >= sum(ratings.values())}
    model = {}
    for side, items in zip(SIDES, (liked, set(ratings) - liked), strict=True):
        tags = {tag for item in items for tag in item_tags[item]}
        weights = {tag: [ratings[item] / norm for item in items if tag in item_tags[item]] for tag in tags}
        frequent = patterns([item_tags[item] for item in items], min_support)
        means = {tag: fmean(values) for tag, values in weights.items()}
        model[side] = {"items": items, "patterns": frequent, "means": means}
    for own in model.values():
        own["mass"] = {
            tag: own["patterns"][frozenset([tag])]
            * fmean(model[side]["means"][tag] for side in SIDES if tag in model[side]["means"])
            for tag in set().union(*own["patterns"])
        }
    return model


def cosine(one, other):
    dot = sum(one["means"][tag] * other["means"][tag] for tag in one["mass"].keys() & other["mass"].keys())
    return dot and dot / math.prod(math.hypot(*map(side["means"].get, side["mass"])) for side in (one, other))


def collaborative_model(item_tags, ratings, others, min_support, neighbours):
    model = initial_model(item_tags, ratings, min_support)
    theirs = {user: initial_model(item_tags, own, min_support) for user, own in others.items()}
    for side, own in model.items():
        similarity = {user: round(cosine(own, other[side]), 9) for user, other in theirs.items()}
        ranked = sorted((user for user in theirs if similarity[user] > 0), key=lambda u: (-similarity[u], u))
        own["neighbours"], own["suppliers"] = ranked[:neighbours], {}
        for user in own["neighbours"]:
            for pattern in theirs[user][side]["patterns"]:
                if enriches(pattern, own["patterns"]):
                    for tag in pattern - own["mass"].keys():
                        own["suppliers"][tag], own["mass"][tag] = user, theirs[user][side]["mass"][tag]
    return model


def score(model, tags):
    positive, negative = (model[side]["mass"] for side in SIDES)

    def chance(tag, mass):
        return (1 + mass.get(tag, 0)) / (len(positive) + len(negative) + sum(mass.values()))

    prior = math.log((len(model["positive"]["items"]) + 1) / (len(model["negative"]["items"]) + 1))
    return prior + sum(
        math.log(chance(t, positive) / chance(t, negative)) for t in tags & {*positive, *negative}
    )
