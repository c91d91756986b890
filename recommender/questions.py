"""Which films to ask a newcomer about next.

A question's worth is the chance that they have seen the film × (its mean stars)² × (1 − REPEAT_COST · c²),
where c is its greatest similarity to a film already asked about. A liked film tells a recommender more than
a disliked one does, and the twin of an earlier question tells it little.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from recommender.algorithms.baselines.feedback import TYPICAL_STARS
from recommender.dataset import Dataset
from recommender.maths.sparse import binary
from recommender.profiles import Profiles
from recommender.ranking import NO_ITEM, best
from recommender.titles.franchises import ALONE, find_franchises

MOST_RATINGS, MOST_RATERS = 2_000_000, 10_000  # past either, evenly spaced raters speak for all
MOST_ANSWERS = 200  # past these, the answers about the most rated films speak for all
SHORTLIST = 100  # how many of the likeliest films are weighed, beyond the number wanted

PRIOR_RATERS = 5  # what is assumed of a film before any rating counts as much as so many raters
FIRST_CHANCE, HALVED_AT = 0.6, 100  # of having seen the catalogue's first film; the position with half of it
TAG_WEIGHT = 6.0  # log-odds for each unit of residual that tags carry over from the answers
ANSWER_NOISE = 0.25  # the variance of a coin toss
STAR_WEIGHT = 0.2  # "seen" is 1 at typical stars, and this much more for each star above
REPEAT_COST = 0.95
SEQUEL_SIMILARITY = 0.7  # the least similarity within a franchise, however its films are tagged


class Interviewer:
    """It keeps nothing about the person, so one serves everybody. Films are positions in the catalogue."""

    def __init__(self, data: Dataset) -> None:
        ratings, raters = data.profiles.ratings, np.flatnonzero(data.profiles.counts)
        self.rows = raters[:: 1 + max(ratings.nnz // MOST_RATINGS, len(raters) // MOST_RATERS)]
        self.training_users = len(data.profiles)
        self.stars = ratings[self.rows].T.tocsr()  # films × the raters in `rows`
        self.seen = binary(self.stars)
        self.typical_stars = 1.0 if data.implicit else TYPICAL_STARS
        self.tags = data.tag_vectors
        self.franchises = find_franchises(data)
        self.by_position = FIRST_CHANCE / (1 + np.arange(len(data.catalogue)) / HALVED_AT)

    def next_films(
        self, profile: Profiles, unseen: ArrayLike = (), count: int = 1, allowed: np.ndarray | None = None
    ) -> list[int]:
        """Up to `count` unanswered films in the `allowed` mask for one person, the best question first."""
        counted = self._counted(profile)
        asked, answers = self._answers(profile, unseen, counted)
        chances = self._chances(asked, answers, counted)
        chances[profile.known.indices] = chances[np.asarray(unseen, np.intp)] = -np.inf
        if allowed is not None:
            chances[~allowed] = -np.inf
        films = best(chances[None], SHORTLIST + count).items[0]
        films = films[films != NO_ITEM]

        stars = self.stars[films] @ counted + PRIOR_RATERS * self.typical_stars
        worth = chances[films] * (stars / (self.seen[films] @ counted + PRIOR_RATERS)) ** 2
        similarity = self._similarity(films, asked)
        chosen: list[int] = []
        for _ in range(min(count, len(films))):
            if chosen:
                similarity = np.maximum(similarity, self._similarity(films, films[chosen[-1:]]))
                worth[chosen[-1]] = -np.inf
            chosen.append(int(np.argmax(worth * (1 - REPEAT_COST * similarity**2))))
        return films[chosen].tolist()

    def _similarity(self, films: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Each film's greatest tag cosine to one of the others, or SEQUEL_SIMILARITY if that is more."""
        cosines = (self.tags[films] @ self.tags[others].T).toarray().max(axis=1, initial=0)
        own = self.franchises[films]
        return np.maximum(
            cosines, SEQUEL_SIMILARITY * ((own != ALONE) & np.isin(own, self.franchises[others]))
        )

    def _counted(self, profile: Profiles) -> np.ndarray:
        """For each of `rows`: 1, or 0 for the person's old self and the departed."""
        counted = np.ones((1, self.training_users), np.float32)
        profile.zero_non_neighbours(counted)
        return counted[0, self.rows]

    def _answers(
        self, profile: Profiles, unseen: ArrayLike, counted: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The films asked about, and each answer: 0 for unseen, about 1 for seen. A rating overrules."""
        rated = profile.ratings
        seen = rated.indices if profile.seen is None else np.append(rated.indices, profile.seen.indices)
        asked = np.append(seen, np.setdiff1d(np.asarray(unseen, np.intp), seen))
        answers = (np.arange(len(asked)) < len(seen)).astype(float)
        answers[: rated.nnz] = 1 + STAR_WEIGHT * (rated.data - self.typical_stars)
        kept = np.argsort(-(self.seen[asked] @ counted), kind="stable")[:MOST_ANSWERS]
        return asked[kept], answers[kept]

    def _chances(self, asked: np.ndarray, answers: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """Of having seen each film: what raters suggest and what the catalogue does, by their weights."""
        viewers = self._like_minded_viewers(asked, answers, counted).clip(min=0)
        return (viewers + PRIOR_RATERS * self._by_catalogue(asked, answers)) / (counted.sum() + PRIOR_RATERS)

    def _like_minded_viewers(self, asked: np.ndarray, answers: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """n · (μ + C[:, A] (C[A, A] + ANSWER_NOISE · I)⁻¹ (answers − μ[A])), for the asked films A.

        This is the ridge regression of "seen" on the answers, where μ and C are the mean and covariance of
        "seen" over the n counted raters. It equals a weighted count of raters, so C is never formed.
        """
        raters = max(float(counted.sum()), 1)
        seen = self.seen[asked].toarray()
        shares = seen @ counted / raters
        centred = (seen - shares[:, None]) * counted
        covariance = centred @ centred.T / raters + ANSWER_NOISE * np.eye(len(asked))
        residuals = np.linalg.solve(covariance, answers - shares).astype(np.float32)
        return self.seen @ (counted + residuals @ centred)

    def _by_catalogue(self, asked: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """Earlier films are likelier. The same regression, with tag cosine for C, shifts their log-odds."""
        tags = self.tags[asked]
        cosines = (tags @ tags.T).toarray() + np.eye(len(asked))
        residuals = np.linalg.solve(cosines, answers - self.by_position[asked])
        return expit(logit(self.by_position) + TAG_WEIGHT * (self.tags @ (residuals @ tags)))
