"""Small helpers for SciPy's compressed-row arrays."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array


def tally(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> csr_array:
    """How often each (row, column) is given."""
    pairs = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return csr_array((np.ones(len(pairs[0])), pairs), shape=shape)


def incidence(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> csr_array:
    """A float32 matrix with 1 at each (row, column), however often the pair is given."""
    return binary(tally(rows, columns, shape))


def binary(matrix: csr_array) -> csr_array:
    """1 wherever the matrix stores a value."""
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


def with_values(matrix: csr_array, values: np.ndarray) -> csr_array:
    """The same cells holding other values. The index arrays are shared: do not change it in place."""
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def cell_rows(matrix: csr_array) -> np.ndarray:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def keep_cells(matrix: csr_array, keep: np.ndarray) -> csr_array:
    """Only the stored values where `keep` is true."""
    kept = np.flatnonzero(keep)
    starts = np.searchsorted(kept, matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)


def column_counts(matrix: csr_array) -> np.ndarray:
    """How many values each column stores."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def row_sums(matrix: csr_array) -> np.ndarray:
    return matrix @ np.ones(matrix.shape[1])


def scale_rows(matrix: csr_array, factors: np.ndarray) -> csr_array:
    factors = factors.astype(matrix.dtype, copy=False)
    return with_values(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / value, and 0 where the value is 0."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values != 0)


def unit_rows(matrix: csr_array) -> csr_array:
    """Rows scaled to Euclidean length 1; empty rows stay empty."""
    return scale_rows(matrix, reciprocal(np.sqrt(row_sums(with_values(matrix, matrix.data**2)))))


def row_shares(matrix: csr_array) -> csr_array:
    """Rows scaled to add up to 1, so that multiplying by the matrix takes means."""
    return scale_rows(matrix, reciprocal(row_sums(matrix)))


def row_columns(matrix: csr_array, row: int) -> np.ndarray:
    """The columns stored in one row."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def dense_product(left: csr_array, right: csr_array) -> np.ndarray:
    """`left @ right` as a float64 array: quicker than SciPy's sparse product when the result fills in."""
    product = np.empty((left.shape[0], right.shape[1]))
    rows, height = cell_rows(left), 32  # a strip this high stays in the processor's cache
    for top in range(0, len(product), height):
        strip = product[top : top + height]
        cells = slice(left.indptr[top], left.indptr[top + len(strip)])
        used, columns = np.unique(left.indices[cells], return_inverse=True)
        factors = np.zeros((len(used), len(strip)))
        factors[columns, rows[cells] - top] = left.data[cells]
        strip[:] = (right[used].T @ factors).T
    return product


def idf(matrix: csr_array) -> np.ndarray:
    """For each column, ln((1 + rows) / (1 + the rows that store it))."""
    return np.log((1 + matrix.shape[0]) / (1 + column_counts(matrix)))


def scale_columns(matrix: csr_array, factors: np.ndarray) -> csr_array:
    return with_values(matrix, matrix.data * factors[matrix.indices])


def tf_idf(matrix: csr_array) -> csr_array:
    """Each value × its column's `idf`, then each row scaled to length 1; empty rows stay empty."""
    return unit_rows(scale_columns(matrix, idf(matrix)))


def as_float64(matrix: csr_array) -> csr_array:
    return with_values(matrix, matrix.data.astype(np.float64))


def ranks_in_rows(matrix: csr_array, *keys: np.ndarray) -> np.ndarray:
    """Each stored value's place in its row, from 0, when rows are sorted by `keys`, the first key first."""
    rows = cell_rows(matrix)
    ranks = np.empty(matrix.nnz, np.int64)
    ranks[np.lexsort((*reversed(keys), rows))] = np.arange(matrix.nnz) - matrix.indptr[rows]
    return ranks


def largest_in_rows(matrix: csr_array, count: int) -> csr_array:
    """Of positive float32 values, each row's `count` largest. A tie for the last place is dropped whole."""
    sizes, bits = np.diff(matrix.indptr), matrix.data.view(np.uint32)
    # Positive floats sort as their bits do, so one quick integer sort orders every row.
    ordered = np.sort(np.repeat(np.arange(len(sizes), dtype=np.int64) << 32, sizes) | bits)
    cutoffs = np.zeros(len(sizes), np.uint32)
    cutoffs[sizes > count] = ordered[matrix.indptr[1:][sizes > count] - count - 1]
    return keep_cells(matrix, bits > np.repeat(cutoffs, sizes))
