import numpy as np
import pytest

from recommender.dataset import Dataset
from recommender.maths import biases


def test_biases_are_shrunk_towards_the_mean():
    """Every rater's gaps cancel, and the mean is the prior's, which leaves 4 × 1.5 / (4 + 4) for a film."""
    data = Dataset.from_records({0: [], 1: [], 2: []}, {user: {0: 4.9, 1: 1.9} for user in range(4)})
    assert data.biases["items"] == pytest.approx([0.75, -0.75, 0], abs=1e-6)
    predicted = biases.predict(data.biases, data.profile({2: 4.4}), np.arange(2))
    assert predicted == pytest.approx([3.4 + 0.75 + 1 / 5, 3.4 - 0.75 + 1 / 5], abs=1e-6)
