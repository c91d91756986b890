from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from recommender.algorithm import Algorithm, Part, Source
from recommender.algorithms.hybrid import from_catalogue, from_ratings, from_tags, from_time, stars
from recommender.algorithms.hybrid.blend import size_shares
from recommender.algorithms.hybrid.inputs import Inputs, learn_base
from recommender.algorithms.hybrid.parts import gather_parts
from recommender.algorithms.hybrid.signal import Signal, TagSignal, Terms, tag_terms
from recommender.algorithms.hybrid.tuning import learn_weights
from recommender.algorithms.hybrid.unrated import learn_unrated, regress
from recommender.config import Config, parameter
from recommender.dataset import Dataset, positions
from recommender.maths import ridge
from recommender.maths.sparse import scale_rows
from recommender.maths.threads import THREADS, in_parallel
from recommender.profiles import Profiles

STRIP_CELLS = 600_000  # people × items scored at once, so that they stay in the processor's cache
# What a catalogue that knows its films keeps beside any crowd, since members may be unlike imported raters.
CATALOGUE_SHARE = 0.5
CAUTION_BY_SIZE = np.array([[0.4], [1], [1]])  # a few ratings say little of what someone dislikes


@dataclass(frozen=True)
class HybridConfig(Config):
    caution: float = parameter(0.8, "How much liking a film counts, beyond choosing it", high=10)
    regularisation: float = parameter(1.2, "λ, as a multiple of the typical profile's size", low=0.05)
    tune: str = parameter("yes", "Whether to learn the weights from the data", choices=("yes", "no"))


class Hybrid(Algorithm):
    """Score = Σ weight(profile size) × signal."""

    name = "hybrid"
    label = "Best match"
    summary = "What you rated, the tags you like and dislike, and what raters like you chose, all together."
    config_type = HybridConfig
    varied = True
    signal_types: ClassVar[tuple[type[Signal], ...]] = (
        from_ratings.CoOccurrence,
        from_ratings.TwoSteps,
        from_ratings.LikedCoOccurrence,
        from_ratings.Residuals,
        from_ratings.Neighbours,
        from_ratings.Popularity,
        from_ratings.Reception,
        from_catalogue.Fame,
        from_catalogue.Mainstream,
        from_catalogue.Acclaim,
        from_tags.TagLift,
        from_tags.TagOpinion,
        from_tags.Era,
        from_time.Session,
        from_time.Recency,
        from_time.Uptake,
    )

    def learn(self) -> None:
        data = self.data
        self.base = learn_base(data, self.config.regularisation)
        self._signals = [signal() for signal in self.signal_types if signal.applies(data)]
        training = Inputs(data.profiles, self.base)
        in_parallel([partial(signal.learn, training, data) for signal in self._signals])
        self.biases = data.biases

        crowd = self.base["crowd"]
        self.unrated = learn_unrated(data, self.base)
        alone = np.array([signal.alone for signal in self._signals]).transpose(1, 2, 0)
        choosing = crowd * np.array([signal.choosing for signal in self._signals]).T + (1 - crowd) * alone[0]
        liking = crowd * np.array([signal.liking for signal in self._signals]).T + (1 - crowd) * alone[1]
        if self.tuning is None and self.config.tune == "yes":
            found = np.stack(learn_weights(data, self.base, self._signals, choosing, liking))
            self.tuning = {signal.name: found[..., at].tolist() for at, signal in enumerate(self._signals)}
        for at, signal in enumerate(self._signals):
            if self.tuning and signal.name in self.tuning:
                choosing[:, at], liking[:, at] = self.tuning[signal.name]
        self.weights = choosing + self.config.caution * liking * (1 + crowd * (CAUTION_BY_SIZE - 1))
        if data.catalogue.fame.any():
            self.weights += (
                CATALOGUE_SHARE * crowd * (alone[0] + self.config.caution * alone[1] - self.weights)
            )

    def state(self) -> dict[str, Any]:
        return super().state() | {"signals": {signal.name: vars(signal) for signal in self._signals}}

    def restore(self, data: Dataset, state: Mapping[str, Any]) -> Self:
        self._signals = [signal() for signal in self.signal_types if signal.name in state["signals"]]
        for signal in self._signals:
            vars(signal).update(state["signals"][signal.name])
        return super().restore(data, state)

    def score(self, profiles: Profiles) -> np.ndarray:
        scores = np.zeros(profiles.ratings.shape, np.float32)
        strips = THREADS * -(-scores.size // (STRIP_CELLS * THREADS))
        height = max(32, -(-len(profiles) // max(strips, 1)))

        def fill(start: int) -> None:
            strip = scores[start : start + height]
            people = profiles if len(profiles) <= height else profiles.take(start + np.arange(len(strip)))
            strip[:] = self._score(self._inputs(people))

        in_parallel([partial(fill, start) for start in range(0, len(profiles), height)])
        return scores

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        inputs = self._inputs(profile)
        unrated, terms = self.unrated, []
        estimated = np.isin(items, unrated["items"] if unrated else ())
        for signal, weight in self._weighted(inputs):
            own = signal.terms(inputs, items)
            terms.append(replace(own, values=own.values * weight * ~(estimated & signal.collaborative)))
        if unrated and estimated.any():
            levels, weights = regress(unrated, self._collaborative(inputs))
            features, count = scale_rows(unrated["features"][items], estimated), len(unrated["tags"])
            tags = tag_terms(Source.LEARNED_TAG, weights[0], features[:, :count])
            terms.append(replace(tags, keys=unrated["tags"][tags.keys]))
            levels = (levels + unrated["offsets"][positions(unrated["items"], items)]) * estimated
            terms.append(Terms(Source.POPULARITY, levels + weights[:, count:] @ features[:, count:].T))
        return gather_parts(terms, len(items))

    def similar(self, item: int) -> np.ndarray:
        """Tag cosine, plus the cosine that the ridge finds between the two films, as far as it knows them."""
        vectors, solution = self.base["vectors"], self.base["solution"]
        links = ridge.links(solution, np.array([item]), np.arange(vectors.shape[0]))[0]
        known = solution["leverage"] + 0.05
        return vectors @ vectors[[item]].toarray()[0] + 4 * links / np.sqrt(known * known[item])

    def predict_stars(self, profile: Profiles, items: np.ndarray) -> np.ndarray:
        for signal in self._signals:
            if isinstance(signal, from_ratings.Residuals):
                return stars.predict_stars(self.biases, self.base["vectors"], signal.solution, profile, items)
        return super().predict_stars(profile, items)

    def _weighted(self, inputs: Inputs) -> Iterator[tuple[Signal, np.ndarray]]:
        """Each signal with a column of each person's weight for it."""
        weights = (size_shares(inputs.counts) @ self.weights).astype(np.float32)
        return zip(self._signals, weights.T[:, :, None], strict=True)

    def _collaborative(self, inputs: Inputs) -> np.ndarray:
        scores = np.zeros(inputs.normalised.shape, np.float32)
        for signal, weight in self._weighted(inputs):
            if signal.collaborative:
                scores += weight * signal.cached_values(inputs)
        return scores

    def _inputs(self, profiles: Profiles) -> Inputs:
        """One person's is kept with their profile, so that scoring and explaining share the work."""
        if len(profiles) != 1:
            return Inputs(profiles, self.base)
        if self not in profiles.cache:
            profiles.cache[self] = Inputs(replace(profiles), self.base)  # a copy, to make no cycle
        return profiles.cache[self]

    def _score(self, inputs: Inputs) -> np.ndarray:
        scores, vectors = self._collaborative(inputs), self.base["vectors"]
        if unrated := self.unrated:
            (levels, weights), items = regress(unrated, scores), unrated["items"]
            scores[:, items] = levels + unrated["offsets"] + weights @ unrated["features"][items].T
        tag_weights = np.zeros((len(scores), vectors.shape[1]), np.float32)
        for signal, weight in self._weighted(inputs):
            if isinstance(signal, TagSignal):
                tag_weights += weight * signal.cached_tag_weights(inputs)
            elif not signal.collaborative:
                scores += weight * signal.cached_values(inputs)
        scores += tag_weights @ vectors.T
        return scores
