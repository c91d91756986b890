from dataclasses import replace

import numpy as np
from scipy.sparse import eye_array

from recommender.dataset import Dataset
from recommender.maths.neighbours import neighbour_sums, ranked_neighbours

DATA = Dataset.from_records({0: []}, {user: {0: 3} for user in range(5)})


def test_ties_at_nine_decimals_go_to_the_lower_row():
    similarity = np.array([[0.1, 0.5, 0.5 + 1e-12, 0.9, 0.5]])
    assert ranked_neighbours(similarity, DATA.profile({}), 2).items.tolist() == [[3, 1]]


def test_leaves_out_oneself_the_departed_and_those_not_above_zero():
    profile = replace(DATA.profile({}, user=0), departed=np.array([1]))
    found = neighbour_sums(np.array([[1, 0.9, -0.4, 1e-17, 0.2]]), profile, 9, eye_array(5, format="csr"))
    assert found.tolist() == [[0, 0, 0, 0, 0.2]]
