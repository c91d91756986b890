"""Score = cos(RU(u), RP(p)) × the summed similarity of the neighbours who have p (Liang 2010)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from recommender.algorithm import Algorithm, Part, Source
from recommender.algorithms import implied_taggings
from recommender.algorithms.weighted_tags.representations import (
    count_taggers,
    inverse_frequency,
    item_weights,
    overlap_factors,
    relevance_with,
    tag_preferences,
    tag_relevance,
    user_tag_pairs,
    weights_and_lengths,
)
from recommender.config import Config, parameter
from recommender.maths.neighbours import neighbour_sums
from recommender.maths.sparse import binary, cell_rows, reciprocal, row_shares, row_sums, scale_rows
from recommender.profiles import Profiles
from recommender.ranking import TIE_DECIMALS

VOTE_SMOOTHING = 0.01  # added to every film's summed similarity, so that tags alone can fill a list
STRIP = 32  # people whose products with the factors stay in the processor's cache


@dataclass(frozen=True)
class WeightedTagsConfig(Config):
    eta: float = parameter(0.9, "The share of similarity that comes from shared items, not tags", high=1)
    neighbours: int = parameter(100, "How many similar people are consulted", low=1)


@dataclass(frozen=True)
class Terms:
    """Score = match × votes + popularity weight × popularity, for the candidates."""

    taste: np.ndarray  # people × tags: RU at length 1
    match: np.ndarray  # people × items, like the next two
    votes: np.ndarray
    candidates: np.ndarray
    popularity_weights: np.ndarray  # one a person


class WeightedTags(Algorithm):
    name = "weighted-tags"
    label = "What your tags mean"
    summary = "Works out what each of your tags means to you, then picks matching films from people like you."
    config_type = WeightedTagsConfig
    grid = {"eta": (0.5, 0.9, 1.0), "neighbours": (50, 100)}

    def learn(self) -> None:
        catalogue, people = self.data.catalogue, self.data.profiles
        self.pure_tagging = implied_taggings.is_pure_tagging(self.data)
        listed = binary(catalogue.genres + catalogue.keywords)
        if self.pure_tagging:
            listed = csr_array(listed.shape)
        self.taggers = count_taggers(people, listed)
        self.relevance = tag_relevance(people.taggings, listed, self.taggers)

        # RP = item_pairs · pair_items · relevance × iif (3-5). Each film's catalogue tags are one more pair.
        alone = eye_array(len(catalogue), format="csr")[np.flatnonzero(row_sums(listed))]
        pairs = vstack([user_tag_pairs(people.taggings, len(catalogue)), alone], format="csr")
        self.pair_items, item_pairs = row_shares(pairs), row_shares(pairs.T.tocsr())
        self.iif, inverse_lengths = weights_and_lengths(item_pairs, self.pair_items, self.relevance)
        self.unit_items = scale_rows(item_pairs, inverse_lengths)

        weights = item_weights(people)
        self.iuf, inverse_lengths = weights_and_lengths(weights, self.relevance)
        self.unit_users = scale_rows(weights, inverse_lengths)

        self.choices = implied_taggings.collected(people)
        by_item = overlap_factors(self.choices).T.tocsr()
        self.overlap = scale_rows(by_item, inverse_frequency(np.diff(by_item.indptr)))
        self.popularity = implied_taggings.popularity(self.data)

    def similarity(self, profiles: Profiles) -> np.ndarray:
        """(1 − η)·cos(RU, RU) + η·Σ iuf(shared item) / √(|P_u|·|P_v|) (16), to each training user."""
        return self._similarity(profiles, self._taste(profiles))

    def score(self, profiles: Profiles) -> np.ndarray:
        terms = self._terms(profiles)
        scores = np.multiply(terms.match, terms.votes, out=terms.match)
        for row in np.flatnonzero(terms.popularity_weights):
            scores[row] += terms.popularity_weights[row] * self.popularity
        np.putmask(scores, ~terms.candidates, -np.inf)
        return scores

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        """The cosine is a sum over tags, so each tag gets its share of the score."""
        terms = self._terms(profile)
        vectors = self.unit_items[items] @ self.pair_items @ self.relevance
        explanations = []
        for row, item in enumerate(items):
            votes = terms.votes[0, item]
            shares = vectors[[row]].toarray()[0] * self.iif * terms.taste[0] * votes
            parts = [Part(Source.OWN_TAG, share, tag=tag) for tag, share in _heaviest(shares)]
            rest = {
                Source.SIMILAR_RATERS: 0 if terms.taste.any() else terms.match[0, item] * votes,
                Source.POPULARITY: terms.popularity_weights[0] * self.popularity[item],
            }
            explanations.append(
                parts + [Part(source, float(value)) for source, value in rest.items() if value]
            )
        return explanations

    def meanings(self, profile: Profiles) -> dict[int, list[tuple[int, float]]]:
        """RT (3): for each tag that one person used, the related tags and their weights, heaviest first."""
        pairs = user_tag_pairs(profile.taggings, len(self.data.catalogue))
        related = row_shares(pairs) @ self._relevance(profile)
        return {
            tag: _heaviest(related[[row]].toarray()[0])
            for row, tag in enumerate(np.unique(profile.taggings.tags).tolist())
        }

    def tag_profile(self, profile: Profiles) -> list[tuple[int, float]]:
        """RU (7): one person's tags and their weights, heaviest first."""
        weights = tag_preferences(profile, self._relevance(profile))[0]
        weights *= np.append(self.iuf, inverse_frequency(np.ones(len(weights) - len(self.iuf))))
        return _heaviest(weights / max(1, implied_taggings.collected(profile).nnz))

    def _relevance(self, profile: Profiles) -> csr_array:
        return relevance_with(profile.taggings, self.relevance, self.taggers)

    def _taste(self, profiles: Profiles) -> np.ndarray:
        taste = tag_preferences(profiles, self.relevance)
        for row in np.unique(profiles.taggings.users[~profiles.taggings.public]):
            person = profiles.take(row[None])
            taste[row] = tag_preferences(person, self._relevance(person))
        taste *= self.iuf
        return taste * reciprocal(np.linalg.norm(taste, axis=1, keepdims=True))

    def _similarity(self, profiles: Profiles, taste: np.ndarray) -> np.ndarray:
        by_tags = _products(taste * self.iuf, self.relevance, self.unit_users)
        by_items = (overlap_factors(implied_taggings.collected(profiles)) @ self.overlap).toarray()
        return (1 - self.config.eta) * by_tags + self.config.eta * by_items

    def _terms(self, profiles: Profiles) -> Terms:
        taste = self._taste(profiles)
        votes = neighbour_sums(
            self._similarity(profiles, taste), profiles, self.config.neighbours, self.choices
        )
        match = _products(taste * self.iif, self.relevance, self.pair_items, self.unit_items)
        unknown = np.ones(votes.shape, bool)
        unknown[cell_rows(profiles.known), profiles.known.indices] = False
        candidates = unknown & (votes > 0)

        # Outside the paper's setting, and where it has nothing to offer, every film is ranked.
        rates = row_sums(implied_taggings.untagged(profiles.ratings, profiles)) > 0
        filled = rates | ~candidates.any(axis=1) | (not self.pure_tagging)
        has_taste = taste.any(axis=1)
        candidates[filled] = unknown[filled]
        np.add(votes, VOTE_SMOOTHING, out=votes, where=(filled & has_taste)[:, None])
        match[~has_taste] = 1
        weights = filled * implied_taggings.popularity_weights((match > 0) & (votes > 0) & unknown)
        return Terms(taste, match, votes, candidates, weights)


def _products(vectors: np.ndarray, *factors: csr_array) -> np.ndarray:
    """The dot product of each vector with each row of (last factor · … · first factor)."""
    products = np.empty((len(vectors), factors[-1].shape[0]))
    for top in range(0, len(vectors), STRIP):
        strip = vectors[top : top + STRIP].T
        for factor in factors:
            strip = factor @ strip
        products[top : top + STRIP] = strip.T
    return products


def _heaviest(weights: np.ndarray) -> list[tuple[int, float]]:
    tags = np.flatnonzero(weights)
    tags = tags[np.argsort(-weights[tags].round(TIE_DECIMALS), kind="stable")]
    return list(zip(tags.tolist(), weights[tags].tolist(), strict=True))
