import numpy as np
import pytest

from tests.recommender.evaluation.planted import planted


@pytest.fixture(scope="session")
def data():
    return planted(np.random.default_rng(0))
