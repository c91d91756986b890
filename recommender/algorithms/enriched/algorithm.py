"""`initial` and `enriched` behind the common interface."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array, vstack
from threadpoolctl import threadpool_limits

from recommender.algorithm import Algorithm, Part, Source
from recommender.algorithms.enriched.bayes import log_odds, log_prior
from recommender.algorithms.enriched.enrichment import Enrichment, class_neighbours, enrich, gather_community
from recommender.algorithms.enriched.user_model import UserModel, class_model
from recommender.algorithms.enriched.weights import InitialClass, TagWeights, initial_classes, tag_weights
from recommender.config import Config, parameter
from recommender.maths.neighbours import ranked_neighbours, rating_cosine, unit_ratings
from recommender.maths.sparse import dense_product, row_columns
from recommender.profiles import Profiles
from recommender.ranking import blocks

LINKS_PER_BLOCK = 5_000  # (person, neighbour) pairs enriched at once

Classes = list[tuple[InitialClass, Enrichment]]  # positive, then negative


@dataclass(frozen=True)
class InitialConfig(Config):
    min_support: float = parameter(0.2, "Share of a class's films that carry a pattern", low=0.05, high=1)


@dataclass(frozen=True)
class EnrichedConfig(InitialConfig):
    neighbours: int = parameter(40, "Similar raters who may add tags to each class", low=1)
    similarity: str = parameter(
        "classes",
        "A neighbourhood for each class from its tags, or one from rating cosine (ratingSimi)",
        choices=("classes", "ratings"),
    )


class Initial(Algorithm):
    """Score = the log prior + the log odds of each of the film's tags that is in the person's model.

    With no ratings, or for a film with no such tag, that leaves the prior.
    """

    name = "initial"
    label = "Your own tags"
    summary = "Films with the tags that recur in your higher-rated films, and without those of your lower."
    config_type = InitialConfig
    grid: ClassVar[Mapping[str, Sequence[float]]] = {"min_support": (0.1, 0.2, 0.3)}

    def learn(self) -> None:
        self.tag_items = self.data.item_tags.T.tocsr().astype(np.float64)

    def score(self, profiles: Profiles) -> np.ndarray:
        return self._scores(profiles, [log_odds(*self._masses(block)) for block in self._blocks(profiles)])

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        """A tag that is in both classes comes from wherever the class that it favours got it."""
        own = [set(side.mass.indices.tolist()) for side in self._initial(profile)]
        masses = self._masses(profile)
        learned = [set(mass.indices.tolist()) - tags for mass, tags in zip(masses, own, strict=True)]
        odds, parts = log_odds(*masses), {}
        for tag, value in zip(odds.indices.tolist(), odds.data.tolist(), strict=True):
            is_own = tag not in learned[value < 0] and (tag in own[0] or tag in own[1])
            parts[tag] = Part(Source.OWN_TAG if is_own else Source.LEARNED_TAG, value, tag=tag)
        prior = Part(Source.BASELINE, float(log_prior(profile.whole)[0]))
        carried = (row_columns(self.data.item_tags, item).tolist() for item in items)
        return [[prior, *(parts[tag] for tag in tags if tag in parts)] for tags in carried]

    def tag_weights(self, profiles: Profiles) -> TagWeights:
        """Each person's class means and overall weights."""
        parts = [
            vars(tag_weights(block.whole, block.whole_tags(self.data.item_tags)))
            for block in blocks(self, profiles)
        ]
        return TagWeights(**{name: vstack([part[name] for part in parts], "csr") for name in parts[0]})

    def _blocks(self, profiles: Profiles) -> Iterator[Profiles]:
        return blocks(self, profiles)

    def _initial(self, block: Profiles) -> list[InitialClass]:
        return initial_classes(block.whole, block.whole_tags(self.data.item_tags), self.config.min_support)

    def _masses(self, block: Profiles) -> list[csr_array]:
        return [side.mass for side in self._initial(block)]

    def _scores(self, profiles: Profiles, odds: list[csr_array]) -> np.ndarray:
        scores = dense_product(vstack(odds, "csr"), self.tag_items)
        scores += log_prior(profiles.whole)[:, None]
        return scores


class Enriched(Initial):
    """`initial`, with each class's tags joined by those that its neighbours' patterns add."""

    name = "enriched"
    label = "Your tags, enriched"
    summary = "Your own tags, plus those that go with them for people whose taste is like yours."
    config_type = EnrichedConfig
    grid = {**Initial.grid, "neighbours": (10, 20, 40, 80)}

    def learn(self) -> None:
        super().learn()
        if self.config.similarity == "ratings":
            self.unit_vectors = unit_ratings(self.data.profiles)
        batches = [self._initial(block) for block in blocks(self, self.data.profiles)]
        with threadpool_limits(1, "blas"):  # the products are too small to repay waking a thread
            self.positive, self.negative = (
                gather_community(side, self.data.item_tags, self.config.min_support)
                for side in zip(*batches, strict=True)
            )

    def user_models(self, profiles: Profiles) -> list[UserModel]:
        return [model for block in self._blocks(profiles) for model in _user_models(self._classes(block))]

    def score_with_models(self, profiles: Profiles) -> tuple[np.ndarray, list[UserModel]]:
        """`score` and `user_models` for the price of one."""
        built = [self._classes(block) for block in self._blocks(profiles)]
        scores = self._scores(profiles, [log_odds(*_enriched_masses(classes)) for classes in built])
        return scores, [model for classes in built for model in _user_models(classes)]

    def _blocks(self, profiles: Profiles) -> Iterator[Profiles]:
        return blocks(self, profiles, most=LINKS_PER_BLOCK // self.config.neighbours)

    def _classes(self, block: Profiles) -> Classes:
        count, shared = self.config.neighbours, None
        if self.config.similarity == "ratings":
            shared = ranked_neighbours(rating_cosine(block, self.unit_vectors), block, count)
        classes = []
        for own, community in zip(self._initial(block), (self.positive, self.negative), strict=True):
            neighbours = shared or class_neighbours(own, block, community, count)
            classes.append((own, enrich(own, neighbours, community, block.private)))
        return classes

    def _masses(self, block: Profiles) -> list[csr_array]:
        return _enriched_masses(self._classes(block))


def _enriched_masses(classes: Classes) -> list[csr_array]:
    return [own.mass + learned.mass for own, learned in classes]


def _user_models(classes: Classes) -> list[UserModel]:
    people = range(classes[0][0].films.shape[0])
    return [UserModel(*(class_model(own, learned, person) for own, learned in classes)) for person in people]
