"""Weights for the signals, which slide with the size of a profile, and how they are learned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SIZES = (5, 30, 200)  # a weight is learned for each, and interpolated on a log scale
NEWTON_STEPS = 8
REGULARISATION = 12  # how many choices it takes to outweigh a default


def size_shares(counts: np.ndarray) -> np.ndarray:
    """People × SIZES, each row adding up to 1."""
    sizes = np.log(np.maximum(counts, 1))
    return np.stack([np.interp(sizes, np.log(SIZES), row) for row in np.eye(len(SIZES))], axis=1)


@dataclass(frozen=True)
class Choices:
    """In each trial, some of the candidates were chosen."""

    counts: np.ndarray  # trials: the profile's size
    features: np.ndarray  # trials × candidates × signals
    offsets: np.ndarray  # trials × candidates: ln of how many films a candidate stands for
    chosen: np.ndarray  # trials × candidates: how much each choice counts

    @classmethod
    def join(cls, parts: Sequence["Choices"]) -> "Choices":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def fit_weights(choices: Choices, prior: np.ndarray, penalty: float = REGULARISATION) -> np.ndarray:
    """SIZES × signals: w minimising the multinomial logit's loss + λ‖w − prior‖² / 2, by Newton's method."""
    features, totals = choices.features, choices.chosen.sum(axis=1)
    shares = size_shares(choices.counts).astype(np.float32)
    pairs = (shares[:, :, None] * shares[:, None]).reshape(len(shares), -1)
    observed = shares.T @ (choices.chosen[:, None] @ features)[:, 0]

    def assess(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (features @ (shares @ weights.astype(np.float32))[:, :, None])[:, :, 0] + choices.offsets
        peaks = logits.max(axis=1)
        probabilities = np.exp(np.maximum(logits - peaks[:, None], -40))
        sums = probabilities.sum(axis=1)
        loss = totals @ (peaks + np.log(sums, dtype=np.float64)) - (observed * weights).sum()
        return loss + penalty / 2 * np.square(weights - prior).sum(), probabilities / sums[:, None]

    weights = prior
    loss, probabilities = assess(weights)
    for _ in range(NEWTON_STEPS):
        weighted = features * probabilities[:, :, None]
        means = (probabilities[:, None] @ features)[:, 0]
        covariances = weighted.transpose(0, 2, 1) @ features - means[:, :, None] * means[:, None]
        blocks = pairs.T @ (covariances * totals[:, None, None]).reshape(len(shares), -1)
        hessian = blocks.reshape(len(SIZES), len(SIZES), *covariances.shape[1:]).transpose(0, 2, 1, 3)
        gradient = observed - shares.T @ (means * totals[:, None]) - penalty * (weights - prior)
        system = hessian.reshape(prior.size, -1) + penalty * np.eye(prior.size)
        step = np.linalg.solve(system, gradient.ravel()).reshape(prior.shape)
        if (step * gradient).sum() < 1:
            break
        for length in (1, 0.5, 0.1):
            new_loss, new_probabilities = assess(weights + length * step)
            if new_loss < loss:
                weights, loss, probabilities = weights + length * step, new_loss, new_probabilities
                break
    return weights
