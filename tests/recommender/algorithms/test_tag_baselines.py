from dataclasses import replace
from math import log, sqrt

import numpy as np
import pytest

from recommender import registry
from recommender.algorithm import Source
from recommender.algorithms.baselines import tag_rules
from recommender.algorithms.baselines.tag_clusters import cluster
from recommender.dataset import Dataset
from recommender.maths.sparse import incidence
from recommender.ranking import recommend

NAMES = ["tf-iuf", "tag-fusion", "tag-clusters", "tag-rules", "taxonomy"]
FILMS = {0: ["space"], 1: ["space"], 2: ["robots", "space"], 3: ["love"], 4: ["love"], 5: ["war"], 6: []}
RATINGS = {0: {0: 5, 1: 5, 3: 1}, 1: {3: 5, 4: 5, 0: 2}, 2: {4: 4, 5: 4}}


def tagging(*triples):
    return Dataset.from_records({item: [] for _, item, _ in triples}, taggings=triples)


@pytest.mark.parametrize("name", NAMES)
def test_with_no_taggings_lists_are_full_and_personal(name):
    data = Dataset.from_records(FILMS, RATINGS)
    model = registry.create(name).fit(data)
    space, love, blank = (recommend(model, data.profile(own), 6).items[0] for own in ({0: 5}, {3: 5}, {}))
    assert space[0] == 1 and sorted(space) == [1, 2, 3, 4, 5, 6]
    assert love[0] == blank[0] == 4


def test_tf_iuf_weighs_rare_tags_more():
    data = tagging((0, 0, "common"), (0, 0, "rare"), (1, 1, "common"), (2, 2, "other"))
    common, rare = log(4 / 3), log(4 / 2)
    similarity = registry.create("tf-iuf").fit(data).similarity(data.profile({}, [(2, "common")]))
    assert similarity[0] == pytest.approx([common / sqrt(common**2 + rare**2), 1, 0])


def test_rules_hold_their_confidence_and_obey_both_thresholds():
    item_tags = incidence([0, 0, 1, 1, 2, 3], [0, 1, 0, 1, 1, 2], (4, 3))
    assert tag_rules.mine_rules(item_tags, 0.5, 0.5).toarray() == pytest.approx(
        np.array([[0, 1, 0], [2 / 3, 0, 0], [0, 0, 0]])
    )
    assert tag_rules.mine_rules(item_tags, 0.5, 0.9).nnz == 1
    assert tag_rules.mine_rules(item_tags, 0.6, 0.5).nnz == tag_rules.mine_rules(item_tags, 1, 0.5).nnz == 0


def test_rule_mining_is_bounded(monkeypatch):
    monkeypatch.setattr(tag_rules, "MAX_TAGS", 5)
    everywhere = incidence(*np.nonzero(np.ones((3, 300))), (3, 300))
    assert tag_rules.mine_rules(everywhere, 0.1, 0.1).nnz == 5 * 4


def test_rules_join_people_who_use_synonyms():
    data = tagging((0, 0, "sf"), (1, 0, "sci-fi"), (2, 1, "love"))
    assert registry.create("tf-iuf").fit(data).similarity(data.profiles)[0, 1] == 0
    assert registry.create("tag-rules").fit(data).similarity(data.profiles)[0, 1] == pytest.approx(1)


def test_a_tag_joins_the_leader_it_occurs_with():
    item_tags = incidence([0, 0, 1, 2, 2, 3, 4], [0, 2, 0, 1, 3, 1, 4], (5, 5))
    assert cluster(item_tags, np.array([0, 1])).toarray().tolist() == [[1, 0], [0, 1], [1, 0], [0, 1], [0, 0]]


def test_taxonomy_compares_genres_whatever_the_tags_are_called():
    data = tagging((0, 0, "a"), (1, 1, "b"), (2, 2, "a"))
    genres = incidence([0, 1, 2], [0, 0, 1], (3, 2))
    with_genres = replace(data, catalogue=replace(data.catalogue, genres=genres))
    assert registry.create("taxonomy").fit(with_genres).similarity(data.profiles)[0] == pytest.approx(
        [1, 1, 0]
    )
    assert registry.create("taxonomy").fit(data).similarity(data.profiles)[0] == pytest.approx([1, 0, 1])


def test_fusion_gives_each_side_its_share():
    data = Dataset.from_records(FILMS, RATINGS)
    model = registry.create("tag-fusion", user_share=0.25).fit(data)
    parts = [part for film in model.explain(data.profile({0: 5}), np.arange(7)) for part in film]
    sides = (Source.SIMILAR_RATERS, Source.RATED_ITEM)
    assert [sum(p.value for p in parts if p.source == side) for side in sides] == pytest.approx([25, 75])


def test_a_rule_runs_from_the_tag_that_was_used_to_the_tag_that_it_implies():
    data = tagging((0, 0, "alien"), (1, 0, "space"), (1, 1, "space"), (1, 2, "space"))
    model = registry.create("tag-rules").fit(data)
    assert model.frequencies(data.profiles).toarray().tolist() == [[1, 1], [0, 3]]


def test_a_cluster_offers_its_better_known_films_first():
    data = tagging((0, 0, "a"), (1, 0, "a"), (2, 0, "a"), (0, 1, "a"), (3, 2, "b"))
    scores = registry.create("tag-clusters").fit(data).score(data.profile({}, [(2, "a")]))[0]
    assert scores == pytest.approx([sqrt(1 + 3), sqrt(1 + 1), 0], abs=0.002)


def test_taxonomy_weighs_rare_topics_more():
    data = tagging((0, 0, "common"), (0, 0, "rare"), (1, 1, "common"), (2, 2, "other"))
    common, rare = log(4 / 3), log(4 / 2)
    similarity = registry.create("taxonomy").fit(data).similarity(data.profiles)
    assert similarity[0, 1] == pytest.approx(common / sqrt(common**2 + rare**2))
