"""Ridge reconstruction of a profile from everyone's: x ↦ xH, where H = (XᵀX + λI)⁻¹XᵀX is items × items.

With few users, H = Xᵀ(XXᵀ + λI)⁻¹X comes from a users × users solve and is kept as two factors. Otherwise
only the most-rated items take part, and the rest are reconstructed as 0.
"""

from typing import TypedDict

import numpy as np
from scipy.sparse import csr_array

from recommender.maths import dense
from recommender.maths.sparse import (
    cell_rows,
    column_counts,
    reciprocal,
    row_sums,
    scale_columns,
    scale_rows,
    with_values,
)

DUAL_SHARE = 0.5  # of the items, below which there are few enough users to solve over them


class Solution(TypedDict):
    penalty: float
    items: np.ndarray  # those that take part, the most rated first
    raters: csr_array | None  # Xᵀ, when H is kept as factors
    weights: np.ndarray  # H, or its second factor
    leverage: np.ndarray  # H's diagonal, for every item


def solve(matrix: csr_array, penalty: float, most_items: int) -> Solution:
    """From X, users × items."""
    counts = column_counts(matrix)
    items = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    dual = matrix.shape[0] < DUAL_SHARE * min(len(items), most_items)
    leverage = np.zeros(matrix.shape[1], np.float32)
    if dual:
        raters = matrix.T.tocsr().astype(np.float32)
        weights = np.ascontiguousarray(dense.product(raters, dense.inverse_gram(raters, penalty)).T)
        np.add.at(leverage, matrix.indices, matrix.data * weights[cell_rows(matrix), matrix.indices])
        return Solution(penalty=penalty, items=items, raters=raters, weights=weights, leverage=leverage)
    items = items[:most_items]
    weights = dense.inverse_gram(matrix[:, items], penalty)
    weights *= -penalty
    weights[np.diag_indices_from(weights)] += 1
    leverage[items] = weights.diagonal()
    return Solution(penalty=penalty, items=items, raters=None, weights=weights, leverage=leverage)


def reconstruct(solution: Solution, rows: csr_array) -> np.ndarray:
    """xH for each row, in float32."""
    items, raters, weights = solution["items"], solution["raters"], solution["weights"]
    if raters is not None:
        return (rows.astype(np.float32, copy=False) @ raters).toarray() @ weights
    return _in_place(solution, dense.product(rows[:, items], weights))


def _spread(solution: Solution, values: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """`reconstruct` for dense rows, which hold the values of the first of the solution's items."""
    raters, weights = solution["raters"], solution["weights"]
    if raters is not None:
        return (values @ raters[sources]) @ weights
    return _in_place(solution, values @ weights[: len(sources)])


def _in_place(solution: Solution, values: np.ndarray) -> np.ndarray:
    """Columns in the order of the solution's items, as columns of all items."""
    columns = np.full(len(solution["leverage"]), values.shape[1])
    columns[solution["items"]] = np.arange(values.shape[1])
    return np.pad(values, ((0, 0), (0, 1))).take(columns, axis=1)


def links(solution: Solution, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """H[sources, targets]."""
    items, raters, weights = solution["items"], solution["raters"], solution["weights"]
    if raters is not None:
        if len(sources) == 1:  # quicker than first copying out many columns
            return (raters[sources] @ weights)[:, targets]
        return raters[sources] @ weights[:, targets]
    place = np.full(len(solution["leverage"]), -1)
    place[items] = np.arange(len(items))
    rows, columns = place[sources], place[targets]
    result = np.zeros((len(sources), len(targets)), np.float32)
    result[np.ix_(rows >= 0, columns >= 0)] = weights[np.ix_(rows[rows >= 0], columns[columns >= 0])]
    return result


def normalise(
    matrix: csr_array, penalty: float, damping: float, dropout: float
) -> tuple[csr_array, np.ndarray]:
    """X scaled for normalised EASE (Steck 2020; Park et al. 2025), and the scale c of each column.

    A row of n values counts n^−damping times, with the total kept. Solving the result with λ then penalises
    item j by λ + dropout × Σ X[:, j]², and a profile x is reconstructed as ((x c)H) / c.
    """
    sizes = np.maximum(np.diff(matrix.indptr), 1.0)
    weights = sizes**-damping
    matrix = scale_rows(matrix, np.sqrt(weights * sizes.sum() / max(weights @ sizes, 1)))
    squares = np.bincount(matrix.indices, matrix.data**2, matrix.shape[1])
    scales = np.sqrt(penalty / (penalty + dropout * squares)).astype(np.float32)
    return scale_columns(matrix, scales), scales


class LeaveOneOut:
    """xH for a batch, each with the H that there would be without that person's own row z of X.

    By Sherman and Morrison that H is smaller by eᵀe / (λ − e·z), where e = z − zH, so nothing is refitted.
    """

    def __init__(self, solution: Solution, given: csr_array, own: csr_array) -> None:
        self.solution, self.given = solution, given
        self.values = reconstruct(solution, given)
        if (ratios := _row_ratios(own, given)) is not None:
            self.errors = self.values * -ratios[:, None]
        else:
            self.errors = -reconstruct(solution, own)
        own = with_values(own, own.data * (solution["leverage"][own.indices] != 0))
        self.errors[cell_rows(own), own.indices] += own.data
        unexplained = np.maximum(solution["penalty"] - self._overlaps(own), 1e-3 * solution["penalty"])
        self.factors = (1 / unexplained).astype(np.float32)
        self.values -= self.errors * (self.factors * self._overlaps(given)).astype(np.float32)[:, None]

    def predictions(self) -> np.ndarray:
        """`values` as EASE has them (Steck 2019): (xH − x·diag(H)) / (1 − diag(H)), people × items."""
        leverage, cells = self.solution["leverage"], (cell_rows(self.given), self.given.indices)
        own_shares = leverage[cells[1]] - self.factors[cells[0]] * self.errors[cells] ** 2
        predictions = self.values / (1 - leverage)
        predictions[cells] -= self.given.data * own_shares / (1 - leverage[cells[1]])
        return predictions

    def shares(self, items: np.ndarray) -> np.ndarray:
        """For a batch of one, given × items: `values`, by the input that each share comes from."""
        return self.given.data[:, None] * self._links(self.given.indices, items)

    def twice(self, most: int) -> np.ndarray:
        """xH², through the `most` most-rated items. It keeps what many users share, and damps the rest."""
        through = self.solution["items"][:most]
        first = self.values[:, through]
        overlaps = np.einsum("ij,ij->i", first, self.errors[:, through])
        return _spread(self.solution, first, through) - self.errors * (self.factors * overlaps)[:, None]

    def shares_twice(self, most: int, items: np.ndarray) -> np.ndarray:
        """`shares`, for `twice`."""
        through = self.solution["items"][:most]
        return self.shares(through) @ self._links(items, through).T

    def _links(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        own = self.factors[0] * np.outer(self.errors[0, sources], self.errors[0, targets])
        return links(self.solution, sources, targets) - own

    def _overlaps(self, rows: csr_array) -> np.ndarray:
        return row_sums(with_values(rows, rows.data * self.errors[cell_rows(rows), rows.indices]))


def _row_ratios(own: csr_array, given: csr_array) -> np.ndarray | None:
    """What each given row is multiplied by to make its own row, if that is all the difference."""
    if not own.nnz:
        return np.zeros(own.shape[0], np.float32)
    if not (np.array_equal(own.indptr, given.indptr) and np.array_equal(own.indices, given.indices)):
        return None
    ratios = (row_sums(abs(own)) * reciprocal(row_sums(abs(given)))).astype(np.float32)
    return ratios if np.allclose(scale_rows(given, ratios).data, own.data, rtol=1e-5) else None
