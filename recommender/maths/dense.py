"""Dense float32 linear algebra, in place where the matrices are large."""

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse import csr_array

from recommender.errors import InputError
from recommender.maths.sparse import column_counts

STRIP_CELLS = 16_000_000
# A dense multiply-add is about this many times quicker than a sparse one.
DENSE_ADVANTAGE = 300
DENSE_FILL = 16  # the same, when only one side is sparse


def gram(matrix: csr_array) -> np.ndarray:
    """MᵀM, as a new C-ordered array of which only the lower triangle is sure to be filled."""
    height, width = matrix.shape
    if DENSE_ADVANTAGE * np.square(np.diff(matrix.indptr), dtype=np.float64).sum() < height * width**2 / 2:
        return (matrix.T.tocsr() @ matrix).astype(np.float32).toarray()
    product = np.zeros((width, width), np.float32)
    for start in range(0, height * bool(width), step := max(1, STRIP_CELLS // max(width, 1))):
        strip = matrix[start : start + step].astype(np.float32).toarray()
        blas.ssyrk(1, strip.T, beta=1, c=product.T, overwrite_c=True)
    return product


def inverse_gram(matrix: csr_array, penalty: float) -> np.ndarray:
    """(MᵀM + λI)⁻¹, columns × columns, by Cholesky factorisation."""
    lower = gram(matrix)
    lower[np.diag_indices_from(lower)] += penalty
    if len(lower):
        _, failed = lapack.spotrf(lower.T, overwrite_a=True, clean=False)
        if failed:
            raise InputError("The regularisation is too small for this data set. Raise it.")
        lapack.spotri(lower.T, overwrite_c=True)
    return mirror(lower)


def mirror(lower: np.ndarray, step: int = 256) -> np.ndarray:
    """Copy the lower triangle over the upper."""
    for start in range(0, len(lower), step):
        end = start + step
        square = lower[start:end, start:end]
        square[:] = np.tril(square) + np.tril(square, -1).T
        lower[start:end, end:] = lower[end:, start:end].T
    return lower


def product(left: csr_array, right: np.ndarray) -> np.ndarray:
    """`left @ right` in float32. Leading columns that are well filled go the quicker, dense way."""
    left = left.astype(np.float32, copy=False)
    savings = DENSE_FILL * column_counts(left) - left.shape[0]
    filled = int(np.append(0, savings).cumsum().argmax()) if left.shape[0] >= DENSE_FILL else 0
    if not filled:
        return left @ right
    result = left[:, filled:] @ right[filled:]
    result += left[:, :filled].toarray() @ right[:filled]
    return result
