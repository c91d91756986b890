from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Algorithm, Part
from recommender.algorithms.baselines.feedback import KINDS, feedback, feedback_parameter
from recommender.algorithms.baselines.item_based import item_parts
from recommender.config import Config, parameter
from recommender.maths import ridge
from recommender.maths.sparse import scale_columns
from recommender.profiles import Profiles

LARGEST_SOLVE = 20_000


@dataclass(frozen=True)
class EaseConfig(Config):
    regularisation: float = parameter(200.0, "λ", low=0.1)
    feedback: str = feedback_parameter()
    damping: float = parameter(0.0, "A rater with n ratings counts n to minus this power", high=1)
    dropout: float = parameter(0.0, "A film's λ grows by this times its ratings", high=100)
    debiasing: float = parameter(
        0.0, "Links are multiplied by (source's / target's ratings) to this power", high=1
    )


class Ease(Algorithm):
    """Steck (2019): each item regressed on all the others.

    That is ridge reconstruction without each item's own share: score = (xH − x·diag(H)) / (1 − diag(H)).
    With `damping`, `dropout` and `debiasing` it is normalised EASE, as in `ridge.normalise`.
    """

    name = "ease"
    label = "EASE"
    summary = "Films that tend to be rated along with yours, by a linear model."
    config_type = EaseConfig
    grid = {"regularisation": (10, 25, 50, 100, 200, 400, 800, 1600), "feedback": KINDS}

    def learn(self) -> None:
        config, profiles = self.config, self.data.profiles
        matrix, scales = ridge.normalise(
            feedback(profiles, config.feedback), config.regularisation, config.damping, config.dropout
        )
        self.solution = ridge.solve(matrix, config.regularisation, LARGEST_SOLVE)
        self.scales = (scales * profiles.item_counts.clip(1) ** config.debiasing).astype(np.float32)

    def score(self, profiles: Profiles) -> np.ndarray:
        return self._spread(feedback(profiles, self.config.feedback))

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        given = feedback(profile, self.config.feedback)
        one_by_one = csr_array(
            (given.data, given.indices, np.arange(given.nnz + 1)), (given.nnz, given.shape[1])
        )
        return item_parts(given.indices, self._spread(one_by_one)[:, items])

    def _spread(self, given: csr_array) -> np.ndarray:
        leverage, given = self.solution["leverage"], scale_columns(given, self.scales)
        return (ridge.reconstruct(self.solution, given) - given.toarray() * leverage) / (
            (1 - leverage) * self.scales
        )
