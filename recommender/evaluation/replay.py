"""Replaying real raters as newcomers, to compare ways of choosing the first questions.

A held-out film may be asked about and is answered "haven't seen it", like any film that the person never
rated. It stays recommendable, and the algorithm is given only the stars. So a strategy can neither detect a
held-out film nor move one up a list by asking about it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Algorithm
from recommender.dataset import Dataset
from recommender.evaluation import protocols
from recommender.evaluation.metrics import TOP, hits
from recommender.evaluation.split import without
from recommender.maths.sparse import cell_rows
from recommender.profiles import NOT_IN_TRAINING, Profiles, Taggings, rating_matrix
from recommender.questions import Interviewer
from recommender.ranking import NO_ITEM, best, blocks, candidate_scores
from recommender.titles import normalising

QUESTIONS = 15
MOST_NEWCOMERS = 500

Strategy = Callable[[Profiles, list[int]], int | None]  # from the ratings and unseen films to the next film


@dataclass(frozen=True)
class Newcomers:
    user_ids: np.ndarray
    train: Dataset  # without any trace of them
    answers: csr_array  # newcomers × items: the stars that they give if asked
    liked: csr_array  # newcomers × items: their held-out positives


def newcomers(data: Dataset, seed: protocols.Seed) -> Newcomers:
    """A random fifth of the users that the thesis protocol tests, each with its ten positives held out."""
    random = np.random.default_rng(seed)
    liked = protocols.thesis(data, random).liked
    eligible = np.flatnonzero(np.diff(liked.indptr))
    size = np.clip(len(eligible) // protocols.FIFTH, 1, MOST_NEWCOMERS)
    rows = np.sort(random.choice(eligible, size, replace=False))
    others = np.setdiff1d(np.arange(len(data.profiles)), rows)
    profiles = replace(data.profiles.take(others), training_rows=np.arange(len(others)))
    train = replace(data, user_ids=data.user_ids[others], profiles=profiles)
    return Newcomers(data.user_ids[rows], train, without(data, liked).profiles.ratings[rows], liked[rows])


def strategies(train: Dataset) -> dict[str, Strategy]:
    interviewer = Interviewer(train)
    names = [normalising.sort_key(normalising.display_titles(title)[0]) for title in train.catalogue.titles]
    return {
        "adaptive": lambda profile, unseen: next(iter(interviewer.next_films(profile, unseen)), None),
        "most-rated": _in_order(np.argsort(-train.profiles.item_counts, kind="stable")),
        "alphabetical": _in_order(np.argsort(names, kind="stable")),
    }


def interview(strategy: Strategy, answers: csr_array, questions: int = QUESTIONS) -> Profiles:
    """What each newcomer has rated after so many questions."""
    given = np.zeros(answers.shape, np.float32)
    for row, stars in enumerate(given):
        truth, profile = answers[[row]].toarray()[0], _new_profiles(stars[None])
        unseen: list[int] = []
        for _ in range(questions):
            if (film := strategy(profile, unseen)) is None:
                break
            if truth[film]:
                stars[film] = truth[film]
                profile = _new_profiles(stars[None])
            else:
                unseen.append(film)
    return _new_profiles(given)


def precision(model: Algorithm, profiles: Profiles, liked: csr_array, barred: csr_array) -> np.ndarray:
    """Each person's P@10, from lists without the films that they rated in `profiles` or have in `barred`."""
    lists, done = np.full((len(profiles), TOP), NO_ITEM), 0
    for block in blocks(model, profiles):
        rows = slice(done, done + len(block))
        scores, out = candidate_scores(model, block), barred[rows]
        scores[cell_rows(out), out.indices] = -np.inf
        top = best(scores, TOP).items
        lists[rows, : top.shape[1]] = top
        done += len(block)
    return hits(lists, liked).mean(axis=1)


def replay(
    people: Newcomers, model: Algorithm, questions: int = QUESTIONS
) -> dict[str, dict[str, np.ndarray]]:
    """Each strategy's figures for each newcomer, with `model` fitted on everyone else.

    `precision` is of the list that the site would show. A rating improves that list partly by leaving it, so
    `same_candidates` bars all the films that the person could have rated, whichever were asked about.
    """
    figures = {}
    model.fit(people.train)
    for name, strategy in strategies(people.train).items():
        profiles = interview(strategy, people.answers, questions)
        figures[name] = {
            "precision": precision(model, profiles, people.liked, profiles.ratings),
            "same_candidates": precision(model, profiles, people.liked, people.answers),
            "rated": profiles.counts.astype(np.float64),
        }
    return figures


def _in_order(films: np.ndarray) -> Strategy:
    def ask(profile: Profiles, unseen: list[int]) -> int | None:
        asked = profile.ratings.nnz + len(unseen)
        return int(films[asked]) if asked < len(films) else None

    return ask


def _new_profiles(stars: np.ndarray) -> Profiles:
    """Undated profiles from a people × items array."""
    people, items = np.nonzero(stars)
    matrix, times = rating_matrix(people, items, stars[people, items], np.zeros(len(items)), stars.shape)
    return Profiles(matrix, times, Taggings.none(), np.full(len(stars), NOT_IN_TRAINING))
