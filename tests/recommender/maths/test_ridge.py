import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recommender.maths import dense, ridge
from recommender.maths.sparse import largest_in_rows

seeds = st.integers(0, 10_000)


def random_matrix(seed, shape, fill=0.6):
    random = np.random.default_rng(seed)
    return (random.uniform(0.5, 2, shape) * (random.random(shape) < fill)).astype(np.float32)


@given(seeds, st.sampled_from([4, 30]), st.booleans())
def test_leaving_out_equals_solving_again_without_the_row(seed, users, unchanged):
    matrix = random_matrix(seed, (users, 12))
    asked = 2 * matrix[:1] if unchanged else random_matrix(seed + 1, (1, 12))
    found = ridge.LeaveOneOut(ridge.solve(csr_array(matrix), 3, 100), csr_array(asked), csr_array(matrix[:1]))
    gram = matrix[1:].T.astype(float) @ matrix[1:]
    expected = asked @ np.linalg.solve(gram + 3 * np.eye(12), gram)
    np.testing.assert_allclose(found.values, expected, atol=2e-3)
    np.testing.assert_allclose(found.shares(np.arange(12)).sum(axis=0), expected[0], atol=2e-3)


@given(seeds, st.sampled_from([0.002, 0.5]))
def test_dense_routes_agree_with_numpy(seed, fill):
    left = random_matrix(seed, (40, 300), fill * np.linspace(2, 0, 300))
    right = random_matrix(seed, (300, 5))
    np.testing.assert_allclose(dense.product(csr_array(left), right), left @ right, rtol=1e-4)
    np.testing.assert_allclose(dense.mirror(dense.gram(csr_array(left))), left.T @ left, rtol=1e-4)


@given(seeds, st.integers(1, 8))
def test_largest_in_rows(seed, count):
    matrix = random_matrix(seed, (5, 9))
    expected = matrix * (np.argsort(np.argsort(-matrix)) < count)
    np.testing.assert_array_equal(largest_in_rows(csr_array(matrix), count).toarray(), expected)


def test_a_gram_matrix_adds_up_over_strips(monkeypatch):
    monkeypatch.setattr(dense, "STRIP_CELLS", 50)
    matrix = random_matrix(0, (30, 8))
    np.testing.assert_allclose(dense.mirror(dense.gram(csr_array(matrix))), matrix.T @ matrix, rtol=1e-4)


def test_a_left_out_persons_films_are_predicted_from_their_other_films_alone():
    matrix = random_matrix(0, (30, 12))
    own = csr_array(matrix[:1])
    solution = ridge.solve(csr_array(matrix), 3, 100)
    gram = matrix[1:].T.astype(float) @ matrix[1:]
    weights = np.linalg.solve(gram + 3 * np.eye(12), gram)
    np.fill_diagonal(weights, 0)
    expected = matrix[:1] @ weights / (1 - solution["leverage"])
    np.testing.assert_allclose(ridge.LeaveOneOut(solution, own, own).predictions(), expected, atol=2e-3)
