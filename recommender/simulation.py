"""Simulated raters, so that a demo has neighbours. They say nothing about how accurate a model is."""

from dataclasses import replace

import numpy as np

from recommender.dataset import Dataset
from recommender.maths.sparse import row_columns
from recommender.profiles import Profiles, Taggings, rating_matrix

FAVOURITES, PET_HATES = 3, 2  # films whose tags make up one rater's taste
TYPICAL_RATINGS, FEWEST_RATINGS = 45, 15
TAGGERS, TAGGED_FILMS, TAGS_A_FILM = 0.3, 0.15, 2
FIRST_TIME, LAST_TIME = 1_704_067_200, 1_735_689_600  # the year 2024


def with_simulated_raters(data: Dataset, raters: int, seed: int = 0) -> Dataset:
    """That catalogue with simulated raters in place of its own. Lower ids count as more widely seen.

    People tend to see what is popular and what suits them, and give stars for how well it suits them,
    for the film's own quality, and by their own generosity.
    """
    random = np.random.default_rng(seed)
    films = len(data.catalogue)
    popularity = -np.log(np.arange(films) + 10.0)
    liking = _liking(data, raters, random)

    # The top of log-weights plus Gumbel noise is a weighted draw without replacement.
    appeal = 1.2 * popularity + 0.7 * liking + random.gumbel(size=liking.shape)
    counts = random.lognormal(np.log(TYPICAL_RATINGS), 0.5, (raters, 1)).clip(min=FEWEST_RATINGS)
    users, items = np.nonzero((-appeal).argsort(axis=1).argsort(axis=1) < counts)

    generosity, quality = random.normal(3.3, 0.3, raters), random.normal(0, 0.3, films)
    opinion = generosity[users] + quality[items] + 0.6 * liking[users, items]
    stars = random.normal(opinion, 0.45).round().clip(1, 5)
    times = random.integers(FIRST_TIME, LAST_TIME, len(users))

    tagged = (random.random(raters) < TAGGERS)[users] & (random.random(len(users)) < TAGGED_FILMS)
    taggings = _taggings(data, users[tagged], items[tagged], times[tagged], random)
    matrix, times = rating_matrix(users, items, stars, times, (raters, films))
    profiles = Profiles(matrix, times, taggings, np.arange(raters))
    return replace(data, user_ids=np.arange(1, raters + 1), profiles=profiles, implicit=False)


def _liking(data: Dataset, raters: int, random: np.random.Generator) -> np.ndarray:
    """Raters × films, in standard deviations: tags shared with favourites, less those with pet hates."""
    tags = data.item_tags.astype(np.float64)
    chosen = random.integers(len(data.catalogue), size=(raters, FAVOURITES + PET_HATES))
    signs = [1.0] * FAVOURITES + [-1.0] * PET_HATES
    tastes = np.array([signs @ tags[own] for own in chosen])
    liking = (tags @ tastes.T).T / np.sqrt(tags.sum(axis=1).clip(min=1))
    return (liking - liking.mean(axis=1, keepdims=True)) / liking.std(axis=1, keepdims=True).clip(min=1e-9)


def _taggings(
    data: Dataset, users: np.ndarray, items: np.ndarray, times: np.ndarray, random: np.random.Generator
) -> Taggings:
    """Raters repeat some of a film's own keywords, so the catalogue gains no tag that it lacked."""
    chosen = [
        (rating, tag)
        for rating, item in enumerate(items)
        for tag in np.sort(random.permutation(row_columns(data.catalogue.keywords, item))[:TAGS_A_FILM])
    ]
    ratings, tags = np.array(chosen, np.int32).reshape(-1, 2).T
    return Taggings(users[ratings], items[ratings], tags, np.ones(len(tags), bool), times[ratings])
