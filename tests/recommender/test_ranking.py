import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from recommender import ranking
from recommender.algorithms.baselines.popular import Popular
from recommender.dataset import Dataset
from recommender.ranking import NO_ITEM, best, recommend

values = st.sampled_from([-np.inf, -2.0, 0.0, 0.3, 0.1 + 0.2, 0.3 + 1e-12, 0.3 + 1e-8, 7.0])


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=0), elements=values), st.integers(0, 7))
def test_best_equals_a_full_sort(scores, count):
    for row, listed in zip(scores, best(scores, count).items, strict=True):
        order = sorted(np.flatnonzero(np.isfinite(row)), key=lambda column: -round(row[column], 9))
        assert listed.tolist() == (order + [NO_ITEM] * count)[: min(count, len(row))]


def test_recommends_nothing_rated_tagged_or_disallowed(monkeypatch):
    monkeypatch.setattr(ranking, "BLOCK_CELLS", 1)
    data = Dataset.from_records(dict.fromkeys(range(4), ()), {0: {2: 5}, 1: {0: 4}}, [(0, 1, "seen")])
    listed = recommend(Popular().fit(data), data.profiles, 2, allowed=np.array([True, True, True, False]))
    assert listed.items.tolist() == [[0, NO_ITEM], [2, 1]]
