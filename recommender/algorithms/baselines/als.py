from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from recommender.algorithm import Algorithm, Part
from recommender.algorithms.baselines.feedback import KINDS, feedback, feedback_parameter
from recommender.algorithms.baselines.item_based import item_parts
from recommender.config import Config, parameter
from recommender.profiles import Profiles


@dataclass(frozen=True)
class AlsConfig(Config):
    factors: int = parameter(32, "Length of each vector", low=1, high=1024)
    regularisation: float = parameter(20.0, "λ", low=0.001)
    confidence: float = parameter(3.0, "Weight of an observed cell against 1 for the rest", low=1)
    iterations: int = parameter(15, "Alternations", low=1)
    feedback: str = feedback_parameter()
    seed: int = parameter(0, "For the starting vectors")


class Als(Algorithm):
    """Hu, Koren and Volinsky (2008), fitted by the `implicit` library.

    A person's vector is solved from their profile, (YᵀCY + λI)⁻¹ Σ cᵢyᵢ, so it is a sum over their items.
    """

    name = "als"
    label = "ALS"
    summary = "Films that sit near your taste in a space learned from everyone's ratings."
    config_type = AlsConfig
    grid = {"factors": (16, 64), "regularisation": (10, 30), "confidence": (2, 5), "feedback": KINDS}

    def learn(self) -> None:
        from implicit.cpu.als import AlternatingLeastSquares  # an optional extra, and slow to import

        config, given = self.config, feedback(self.data.profiles, self.config.feedback)
        self.vectors = np.zeros((given.shape[1], config.factors))
        if given.nnz:
            with threadpool_limits(1, "blas"):  # it runs its own threads
                model = AlternatingLeastSquares(
                    factors=config.factors,
                    regularization=config.regularisation,
                    alpha=config.confidence,
                    iterations=config.iterations,
                    random_state=config.seed,
                )
                model.fit(csr_matrix(given, copy=True), show_progress=False)
            self.vectors[:] = model.item_factors
        self.background = self.vectors.T @ self.vectors + config.regularisation * np.eye(config.factors)

    def score(self, profiles: Profiles) -> np.ndarray:
        given = feedback(profiles, self.config.feedback)
        people = np.zeros((len(profiles), self.config.factors))
        with threadpool_limits(1, "blas"):
            for person, (start, end) in enumerate(zip(given.indptr, given.indptr[1:], strict=False)):
                system, terms = self._equations(given.indices[start:end], given.data[start:end])
                people[person] = np.linalg.solve(system, terms.sum(axis=0))
        return people @ self.vectors.T

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        given = feedback(profile, self.config.feedback)
        system, terms = self._equations(given.indices, given.data)
        return item_parts(given.indices, terms @ np.linalg.solve(system, self.vectors[items].T))

    def _equations(self, items: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        vectors = self.vectors[items]
        terms = (self.config.confidence * values)[:, None] * vectors
        return self.background + (terms - vectors).T @ vectors, terms
