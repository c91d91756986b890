"""The interface of one signal."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Source
from recommender.algorithms.hybrid.inputs import Inputs
from recommender.dataset import Dataset

LEADING_FILMS = 200

Weights = tuple[float, float, float]


@dataclass(frozen=True)
class Terms:
    """One person's values of a signal, split up: each column adds up to one item's value."""

    source: Source
    values: np.ndarray  # one row, or a row for each rated film or each tag of `keys`
    keys: np.ndarray | None = None


class Signal(ABC):
    """What `learn` keeps in attributes is saved with the model."""

    name: ClassVar[str]
    source: ClassVar[Source]
    # Weights at each of blend.SIZES, before any data speaks: for choosing a film, and for then liking it.
    choosing: ClassVar[Weights]
    liking: ClassVar[Weights] = (0, 0, 0)
    alone: ClassVar[tuple[Weights, Weights]] = (0, 0, 0), (0, 0, 0)  # those two, with no other raters
    collaborative: ClassVar[bool] = True  # it rests on other people's ratings of the film
    refit_in_folds: ClassVar[bool] = False  # it would leak a training user's hidden ratings

    @classmethod
    def applies(cls, data: Dataset) -> bool:
        return True

    def learn(self, training: Inputs, data: Dataset) -> None:  # noqa: B027
        """Prepare whatever `values` needs."""

    @abstractmethod
    def values(self, inputs: Inputs) -> np.ndarray:
        """People × items in float32, or one row for everyone. The caller does not change it."""

    def cached_values(self, inputs: Inputs) -> np.ndarray:
        return inputs.cached(self, lambda: self.values(inputs))

    def terms(self, inputs: Inputs, items: np.ndarray) -> Terms:
        return Terms(self.source, self.cached_values(inputs)[:, items])


class TagSignal(Signal):
    """A person's weight for each tag, times the film's tag vector."""

    source = Source.OWN_TAG
    collaborative = False

    @abstractmethod
    def tag_weights(self, inputs: Inputs) -> np.ndarray:
        """People × tags in float32."""

    def cached_tag_weights(self, inputs: Inputs) -> np.ndarray:
        return inputs.cached((self, "tag_weights"), lambda: self.tag_weights(inputs))

    def values(self, inputs: Inputs) -> np.ndarray:
        return self.tag_weights(inputs) @ inputs.base["vectors"].T

    def terms(self, inputs: Inputs, items: np.ndarray) -> Terms:
        return tag_terms(self.source, self.cached_tag_weights(inputs)[0], inputs.base["vectors"][items])


def tag_terms(source: Source, weights: np.ndarray, vectors: csr_array) -> Terms:
    tags = np.unique(vectors.indices)
    return Terms(source, (vectors[:, tags].toarray() * weights[tags]).T, tags)


def compress(sums: np.ndarray, inputs: Inputs) -> np.ndarray:
    """asinh(2s / r), where r is the size of a leading unrated film's sum for that person.

    The sums behave like probabilities, and the blend wants a logarithm of them that is still 0 at 0.
    """
    values = sums.copy()
    values[inputs.cells] = 0
    sizes = np.sqrt(np.einsum("ij,ij->i", values, values) / LEADING_FILMS)
    values *= (2 / np.maximum(sizes, 1e-3))[:, None]
    return np.arcsinh(values, out=values)


def film_terms(films: np.ndarray, shares: np.ndarray, values: np.ndarray) -> Terms:
    """Compressed `values`, of which each film keeps the share that it had of the sum."""
    totals = shares.sum(axis=0, dtype=np.float64)
    factors = np.divide(values, totals, out=np.zeros(len(values)), where=totals != 0)
    return Terms(Source.RATED_ITEM, shares * factors, films)
