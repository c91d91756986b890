import json
from collections import defaultdict
from dataclasses import replace
from math import e, hypot, log, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import eye_array

from recommender.algorithms.weighted_tags import WeightedTags
from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.maths.neighbours import neighbour_sums
from recommender.maths.sparse import row_sums
from recommender.ranking import recommend

FILMS = {1: ["space"], 2: ["space"], 3: ["space", "robots"], 4: ["love"], 5: ["love"], 6: ["war"], 7: []}
RATINGS = {1: {1: 5, 2: 5, 4: 1}, 2: {4: 5, 5: 5, 1: 2}, 3: {5: 4, 6: 4}}


def fitted(triples, **parameters):
    data = Dataset.from_records({item: [] for _, item, _ in triples}, taggings=triples)
    return WeightedTags(**parameters).fit(data)


def listed(model, profile):
    items = recommend(model, profile, 10).items[0]
    return model.data.catalogue.ids[items[items >= 0]].tolist()


def values(model):
    """Every intermediate value by name, in the worked example's layout."""
    data, people = model.data, model.data.profiles
    tags, items, users = data.catalogue.tags, data.catalogue.ids.tolist(), data.user_ids.tolist()
    each = {user: people.take(np.array([row])) for row, user in enumerate(users)}

    def table(matrix, rows, columns, absent=0):
        return {
            row: {column: value for column, value in zip(columns, line, strict=True) if value != absent}
            for row, line in zip(rows, matrix, strict=True)
        }

    unscaled = model.unit_items.toarray() / row_sums(model.unit_items)[:, None]
    neighbours = neighbour_sums(
        model.similarity(people), people, model.config.neighbours, eye_array(len(people), format="csr")
    )
    return {
        "tag_on_item": table(model.relevance.toarray(), items, tags),
        "RT": {
            f"{user},{tags[tag]}": {tags[other]: weight for other, weight in related}
            for user, profile in each.items()
            for tag, related in model.meanings(profile).items()
        },
        "RP": table(unscaled @ model.pair_items @ model.relevance * model.iif, items, tags),
        "RU": {user: {tags[t]: weight for t, weight in model.tag_profile(each[user])} for user in users},
        "similarity": table(neighbours, users, users),
        "scores": table(model.score(people), users, items, absent=-np.inf),
    }


def enumerated(triples, eta, count):
    """The slides' definitions, one set at a time."""
    owned, taggers, filed = defaultdict(set), defaultdict(set), defaultdict(set)
    for user, item, tag in triples:
        owned[user].add(item)
        taggers[item].add(user)
        filed[user, tag].add(item)

    def mix(weighted):
        total = defaultdict(float)
        for weight, vector in weighted:
            for tag, value in vector.items():
                total[tag] += weight * value
        return dict(total)

    def damped(vectors):
        return {
            key: {t: w / log(e + sum(t in other for other in vectors.values())) for t, w in vector.items()}
            for key, vector in vectors.items()
        }

    def cosine(a, b):
        return sum(a[t] * b.get(t, 0) for t in a) / hypot(*a.values()) / hypot(*b.values())

    def similar(u, v):
        shared = sum(1 / log(e + len(taggers[p])) for p in owned[u] & owned[v])
        return (1 - eta) * cosine(ru[u], ru[v]) + eta * shared / sqrt(len(owned[u]) * len(owned[v]))

    on = {p: mix((1 / len(taggers[p]), {t: 1}) for _, q, t in triples if q == p) for p in taggers}
    rt = {pair: mix((1 / len(items), on[p]) for p in items) for pair, items in filed.items()}
    pairs = {p: [pair for pair in filed if p in filed[pair]] for p in taggers}
    rp = damped({p: mix((1 / len(pairs[p]), rt[pair]) for pair in pairs[p]) for p in taggers})
    ru = damped(
        {u: mix((len(filed[v, t]) / len(owned[u]), rt[v, t]) for v, t in filed if v == u) for u in owned}
    )
    near, scores = {}, {}
    for u in owned:
        ranked = sorted((-round(similar(u, v), 9), v) for v in owned if v != u)
        near[u] = {v: similar(u, v) for rounded, v in ranked[:count] if rounded}
        if candidates := {p for v in near[u] for p in owned[v]} - owned[u]:
            scores[u] = {
                p: cosine(ru[u], rp[p]) * sum(s for v, s in near[u].items() if p in owned[v])
                for p in candidates
            }
    named = {f"{user},{tag}": vector for (user, tag), vector in rt.items()}
    return {"tag_on_item": on, "RT": named, "RP": rp, "RU": ru, "similarity": near, "scores": scores}


def assert_matches(found, expected, tolerance):
    for name, table in expected.items():
        for key, row in table.items():
            assert found[name][key] == pytest.approx(row, abs=tolerance), (name, key)


def test_every_value_of_the_worked_example_is_reproduced(examples):
    example = json.loads((examples / "weighted-tags.json").read_text())
    triples = [tuple(line.split()) for line in example["input"].pop("triples")]
    assert_matches(values(fitted(triples, **example["input"])), example["expected"], 1e-6)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sets(
        st.tuples(st.integers(0, 4), st.integers(0, 6), st.sampled_from("abcde")), min_size=1, max_size=30
    ),
    st.sampled_from([0, 0.5, 0.9, 1]),
    st.integers(1, 4),
)
def test_the_factored_model_equals_a_literal_enumeration(triples, eta, count):
    assert_matches(values(fitted(triples, eta=eta, neighbours=count)), enumerated(triples, eta, count), 1e-9)


def test_catalogue_tags_change_nothing_on_pure_tagging_data():
    triples = [(1, 1, "a"), (1, 2, "b"), (2, 1, "a"), (2, 3, "b")]
    data = Dataset.from_records({1: ["x"], 2: ["y"], 3: ["x"], 4: ["x"]}, taggings=triples)
    scores, bare = WeightedTags().fit(data).score(data.profiles), fitted(triples)
    assert scores[:, :3] == pytest.approx(bare.score(bare.data.profiles))
    assert np.isneginf(scores[:, 3]).all()


def test_a_new_tagging_counts_without_refitting():
    model = fitted([(1, 1, "a"), (1, 2, "a"), (2, 3, "b"), (2, 4, "b")])
    assert listed(model, model.data.profile({}, [(1, "a")])) == [2]
    assert listed(model, model.data.profile({}, [(1, "a"), (3, "a")], user=1)) == [4]
    assert model.meanings(model.data.profile({}, [(1, "a"), (3, "a")])) == {0: [(0, 0.5), (1, 0.5)]}


def test_the_only_tagger_of_one_film_gets_the_popular_ones():
    model = fitted([(1, 1, "mine"), (2, 2, "a"), (2, 3, "a"), (3, 3, "a")])
    assert listed(model, model.data.profiles.take(np.array([0]))) == [3, 2]


def test_someone_who_only_rates_gets_a_full_personal_list():
    model = WeightedTags().fit(Dataset.from_records(FILMS, RATINGS))
    assert listed(model, model.data.profile({1: 5})) == [2, 3, 5, 4, 6, 7]
    assert listed(model, model.data.profile({4: 5}))[0] == 5
    assert listed(model, model.data.profile({}))[0] == 5


def test_stars_and_dislikes_move_the_scores():
    model = WeightedTags().fit(Dataset.from_records(FILMS, RATINGS))

    def space_over_love(ratings):
        scores = model.score(model.data.profile(ratings))[0]
        return scores[1] / scores[4]

    even = space_over_love({1: 4, 4: 4, 7: 1})
    assert space_over_love({1: 5, 4: 4, 7: 1}) > even > space_over_love({1: 4, 4: 4, 3: 1})


def test_with_no_tags_anywhere_the_neighbours_decide():
    model = WeightedTags().fit(Dataset.from_records(dict.fromkeys(FILMS, ()), RATINGS))
    profile = model.data.profile({1: 5})
    assert listed(model, profile)[0] == 2
    assert sum(part.value for part in model.explain(profile, np.array([1]))[0]) == model.score(profile)[0, 1]


def test_private_taggings_count_for_their_author_as_if_training_had_seen_them():
    others, own = [(1, 1, "space"), (1, 2, "cosy")], [(1, "cosy"), (3, "cosy")]
    without = WeightedTags().fit(Dataset.from_records(FILMS, RATINGS, others))
    within = WeightedTags().fit(Dataset.from_records(FILMS, RATINGS, others + [(9, *pair) for pair in own]))
    author = without.data.profile({}, own)
    author = replace(author, taggings=replace(author.taggings, public=np.zeros(2, bool)))
    cosy = without.data.catalogue.tag_positions["cosy"]
    assert dict(without.meanings(author)[cosy]) == pytest.approx(dict(within.meanings(author)[cosy]))
    assert cosy in [part.tag for part in without.explain(author, np.array([1]))[0]]


def test_eta_above_one_is_refused():
    with pytest.raises(InputError, match="eta must be a number from 0 to 1"):
        WeightedTags(eta=1.5)
