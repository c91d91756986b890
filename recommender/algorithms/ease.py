from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender import dense
from recommender.algorithm import Algorithm, Part
from recommender.algorithms.feedback import KINDS, feedback, feedback_parameter
from recommender.algorithms.item_based import item_parts
from recommender.config import Config, parameter
from recommender.profiles import Profiles

LARGEST_SOLVE = 20_000
DUAL_SHARE = 0.5  # of the items, below which there are few enough users to solve over them


@dataclass(frozen=True)
class EaseConfig(Config):
    regularisation: float = parameter(200.0, "λ", low=0.1)
    feedback: str = feedback_parameter()


class Ease(Algorithm):
    """Steck (2019): each item regressed on all the others. Score = xB, B = I − P / diag(P), P = (XᵀX + λI)⁻¹.

    With few users, λP = I − Xᵀ(XXᵀ + λI)⁻¹X gives the same weights from a users × users solve, and they are
    kept as two factors. Otherwise only the LARGEST_SOLVE most-rated items take part. Items left out score 0.
    """

    name = "ease"
    label = "EASE"
    summary = "Films that tend to be rated along with yours, by a linear model."
    config_type = EaseConfig
    grid = {"regularisation": (10, 25, 50, 100, 200, 400, 800, 1600), "feedback": KINDS}

    def learn(self) -> None:
        matrix, penalty = feedback(self.data.profiles, self.config.feedback), self.config.regularisation
        counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
        self.items = np.flatnonzero(counts)
        self.dual = matrix.shape[0] < DUAL_SHARE * min(len(self.items), LARGEST_SOLVE)
        if not self.dual:
            self.items = np.sort(self.items[np.argsort(-counts[self.items], kind="stable")[:LARGEST_SOLVE]])
        matrix = matrix[:, self.items]
        self.raters = matrix.T.tocsr() if self.dual else None
        inverse = dense.gram(self.raters if self.dual else matrix)
        inverse[np.diag_indices_from(inverse)] += penalty
        dense.invert(inverse)
        if self.raters is not None:
            self.weights = np.ascontiguousarray(dense.product(self.raters, inverse).T)
            self.leverage = np.asarray(matrix.multiply(self.weights).sum(axis=0), np.float32)
            self.weights /= 1 - self.leverage
        else:
            self.weights = inverse
            self.weights /= -inverse.diagonal().copy()
            np.fill_diagonal(self.weights, 0)

    def score(self, profiles: Profiles) -> np.ndarray:
        return self._spread(feedback(profiles, self.config.feedback))

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        given = feedback(profile, self.config.feedback)
        one_by_one = csr_array(
            (given.data, given.indices, np.arange(given.nnz + 1)), (given.nnz, given.shape[1])
        )
        return item_parts(given.indices, self._spread(one_by_one)[:, items])

    def _spread(self, given: csr_array) -> np.ndarray:
        scores, inputs = np.zeros(given.shape, np.float32), given[:, self.items]
        if self.raters is None:
            scores[:, self.items] = dense.product(inputs, self.weights)
        else:
            own = inputs.toarray() * (self.leverage / (1 - self.leverage))
            scores[:, self.items] = (inputs @ self.raters).toarray() @ self.weights - own
        return scores
