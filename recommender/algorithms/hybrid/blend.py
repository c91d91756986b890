"""Weights for the signals, which slide with the size of a profile, and how they are learned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SIZES = (5, 30, 200)  # a weight is learned for each, and interpolated on a log scale
NEWTON_STEPS = 8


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


def fit_weights(choices: Choices, prior: np.ndarray, stiffness: float) -> np.ndarray:
    """SIZES × signals: the multinomial logit of the choices, with a Gaussian prior, by Newton's method."""
    features, totals = choices.features, choices.chosen.sum(axis=1)
    shares = size_shares(choices.counts).astype(np.float32)
    pairs = (shares[:, :, None] * shares[:, None]).reshape(len(shares), -1)
    observed = shares.T @ (choices.chosen[:, None] @ features)[:, 0]

    def assess(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (features @ (shares @ weights.astype(np.float32))[:, :, None])[:, :, 0] + choices.offsets
        peaks = logits.max(axis=1)
        chances = np.exp(np.maximum(logits - peaks[:, None], -40))
        sums = chances.sum(axis=1)
        loss = totals @ (peaks + np.log(sums, dtype=np.float64)) - (observed * weights).sum()
        return loss + stiffness / 2 * np.square(weights - prior).sum(), chances / sums[:, None]

    weights = prior
    loss, chances = assess(weights)
    for _ in range(NEWTON_STEPS):
        weighted = features * chances[:, :, None]
        means = (chances[:, None] @ features)[:, 0]
        spreads = weighted.transpose(0, 2, 1) @ features - means[:, :, None] * means[:, None]
        blocks = pairs.T @ (spreads * totals[:, None, None]).reshape(len(shares), -1)
        hessian = blocks.reshape(len(SIZES), len(SIZES), *spreads.shape[1:]).transpose(0, 2, 1, 3)
        gradient = observed - shares.T @ (means * totals[:, None]) - stiffness * (weights - prior)
        system = hessian.reshape(prior.size, -1) + stiffness * np.eye(prior.size)
        step = np.linalg.solve(system, gradient.ravel()).reshape(prior.shape)
        if (step * gradient).sum() < 1:
            break
        for length in (1, 0.5, 0.1):
            new_loss, new_chances = assess(weights + length * step)
            if new_loss < loss:
                weights, loss, chances = weights + length * step, new_loss, new_chances
                break
    return weights
