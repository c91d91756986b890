"""The ways to hide part of a data set. Positives are judged before anything is hidden."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array

from recommender.dataset import Dataset
from recommender.errors import InputError
from recommender.evaluation.split import Split, on_pairs, without
from recommender.maths.sparse import binary, cell_rows, keep_cells, ranks_in_rows

Seed = int | np.random.Generator

FEWEST_RATINGS, HELD_OUT_POSITIVES, COLD_RATINGS, ACTIVE_USERS = 20, 10, 5, 10
CLUB_MEMBERS, CLUB_RATINGS, FEWEST_CLUB_RATINGS, LATER_MEMBERS = 8, 15, 35, 20
FIFTH = 5  # one in so many is held out, so it is also the fewest that can be split


class NobodyToTest(InputError):
    """The data set has no user that the protocol could test."""


def thesis(data: Dataset, seed: Seed) -> Split:
    """Alkhaldi 2010, section 5.1, with cold users made by hiding all but five of their ratings."""
    random, profiles = np.random.default_rng(seed), data.profiles
    ratings, rows = profiles.ratings, cell_rows(profiles.ratings)
    eligible = (profiles.counts >= FEWEST_RATINGS) & (_counts(profiles.positives) > HELD_OUT_POSITIVES)
    if not eligible.any():
        raise NobodyToTest(
            f"The thesis protocol needs a user with {FEWEST_RATINGS} ratings, {HELD_OUT_POSITIVES + 1} of "
            f"them at or above their own mean. The most ratings here is {profiles.counts.max(initial=0)}."
        )
    positives_first = ranks_in_rows(ratings, ~profiles.is_positive, random.random(ratings.nnz))
    held = eligible[rows] & (positives_first < HELD_OUT_POSITIVES)

    cold = np.zeros(len(profiles), bool)
    cold[random.choice(np.flatnonzero(eligible), eligible.sum() // FIFTH, replace=False)] = True
    hidden = held | (cold[rows] & (ranks_in_rows(ratings, held, random.random(ratings.nnz)) >= COLD_RATINGS))
    # Tags on films that they never rated would make cold users less cold.
    stray = cold[profiles.taggings.users] & ~on_pairs(profiles.taggings, ratings)

    warm = np.flatnonzero(eligible & ~cold)
    active = np.sort(warm[np.argsort(-profiles.counts[warm], kind="stable")[:ACTIVE_USERS]])
    groups = {"warm": warm, "cold": np.flatnonzero(cold), "active": active}
    return Split(
        without(data, keep_cells(ratings, hidden), stray),
        *_by_class(data, held),
        {name: members for name, members in groups.items() if len(members)},
    )


def club(data: Dataset, seed: Seed, members: int = CLUB_MEMBERS, kept: int = CLUB_RATINGS) -> Split:
    """A few people alone on a site, with short, undated histories."""
    random, profiles = np.random.default_rng(seed), data.profiles
    ratings, rows = profiles.ratings, cell_rows(profiles.ratings)
    eligible = (profiles.counts >= FEWEST_CLUB_RATINGS) & (_counts(profiles.positives) >= CLUB_RATINGS)
    why = f"The club protocol needs a user with {FEWEST_CLUB_RATINGS} ratings and {CLUB_RATINGS} positives."
    chosen = _some(eligible, members, random, why)
    positives_first = ranks_in_rows(ratings, ~profiles.is_positive, random.random(ratings.nnz))
    held = chosen[rows] & (positives_first < HELD_OUT_POSITIVES)
    stays = chosen[rows] & ~held & (ranks_in_rows(ratings, held, random.random(ratings.nnz)) < kept)
    left = profiles.keep(stays, np.zeros(len(profiles.taggings), bool))
    train = replace(data, profiles=replace(left, times=np.zeros_like(left.times)))
    return Split(train, *_by_class(data, held), {"all": np.flatnonzero(chosen)})


def later_films(data: Dataset, seed: Seed) -> Split:
    """A crowd that stops at one date, and a few members who go on to rate, and to want, later films."""
    random, profiles = np.random.default_rng(seed), data.profiles
    ratings, rows, taggings = profiles.ratings, cell_rows(profiles.ratings), profiles.taggings
    date = np.median(profiles.times) if ratings.nnz else 0
    is_later = _earliest(ratings.indices, profiles.times, ratings.shape[1]) > date
    wanted = is_later[ratings.indices] & profiles.is_positive
    counts = np.bincount(rows[wanted], minlength=len(profiles))
    why = (
        f"The later-films protocol needs a user who likes {FIFTH} films that nobody had rated by the cut-off."
    )
    chosen = _some(counts >= FIFTH, LATER_MEMBERS, random, why)
    wanted_first = ranks_in_rows(ratings, ~wanted, random.random(ratings.nnz))
    held = chosen[rows] & (wanted_first < np.minimum(counts // 2, HELD_OUT_POSITIVES)[rows])
    hidden = keep_cells(ratings, held | (~chosen[rows] & (profiles.times > date)))
    train = without(data, hidden, ~chosen[taggings.users] & (taggings.times > date))
    return Split(train, *_by_class(data, held), {"all": np.flatnonzero(chosen)})


def dislikes(data: Dataset, seed: Seed) -> Split:
    ratings = data.profiles.ratings
    if not data.profiles.negatives.nnz:
        raise NobodyToTest(
            "The dislikes protocol needs ratings below their rater's mean, and there are none."
        )
    held = _random_fifth(ratings.nnz, seed)
    hidden = keep_cells(ratings, held)
    tested = _everyone_with(hidden, f"The dislikes protocol needs at least {FIFTH} ratings.")
    return Split(without(data, hidden), *_by_class(data, held), tested)


def new_films(data: Dataset, seed: Seed) -> Split:
    profiles = data.profiles
    new = _random_fifth(len(data.catalogue), seed)
    held = new[profiles.ratings.indices]
    train = without(data, keep_cells(profiles.ratings, held), new[profiles.taggings.items])
    liked, disliked = _by_class(data, held)
    why = "The new-films protocol needs a user who likes a film of the hidden fifth and rated another film."
    return Split(train, liked, disliked, _everyone_with(liked, why, train.profiles.counts > 0), new)


def tagging(data: Dataset, seed: Seed) -> Split:
    tagged = data.profiles.tagged
    ranks = ranks_in_rows(tagged, np.random.default_rng(seed).random(tagged.nnz))
    hidden = keep_cells(tagged, ranks < (_counts(tagged) // FIFTH)[cell_rows(tagged)])
    most = _counts(tagged).max(initial=0)
    why = f"The tagging protocol needs a user who tagged {FIFTH} items. The most here is {most}."
    return Split(without(data, hidden), hidden, csr_array(tagged.shape), _everyone_with(hidden, why))


def time(data: Dataset, seed: Seed) -> Split:
    """The seed only orders ratings made at the same moment. An undated rating counts as early."""
    profiles = data.profiles
    ratings, rows, times = profiles.ratings, cell_rows(profiles.ratings), profiles.times
    newest_first = ranks_in_rows(ratings, -times, np.random.default_rng(seed).random(ratings.nnz))
    held = (newest_first < (profiles.counts // FIFTH)[rows]) & (times > 0)
    held &= times > _earliest(rows, times, len(profiles))[rows]  # else it is later than nothing
    cuts = _earliest(rows[held], times[held], len(profiles))
    later_tags = profiles.taggings.times > cuts[profiles.taggings.users]
    liked, disliked = _by_class(data, held)
    why = (
        f"The time protocol needs a user with {FIFTH} ratings made at different, known times, "
        "and a positive among the latest fifth."
    )
    train = without(data, keep_cells(ratings, held), later_tags)
    return Split(train, liked, disliked, _everyone_with(liked, why))


def _some(eligible: np.ndarray, most: int, random: np.random.Generator, why_none: str) -> np.ndarray:
    if not eligible.any():
        raise NobodyToTest(why_none)
    return np.isin(np.arange(len(eligible)), random.permutation(np.flatnonzero(eligible))[:most])


def _counts(matrix: csr_array) -> np.ndarray:
    return np.diff(matrix.indptr)


def _earliest(rows: np.ndarray, times: np.ndarray, users: int) -> np.ndarray:
    earliest = np.full(users, np.iinfo(np.int64).max)
    np.minimum.at(earliest, rows, times)
    return earliest


def _random_fifth(size: int, seed: Seed) -> np.ndarray:
    return np.random.default_rng(seed).permutation(size) < size // FIFTH


def _by_class(data: Dataset, held: np.ndarray) -> tuple[csr_array, csr_array]:
    ratings, positive = binary(data.profiles.ratings), data.profiles.is_positive
    return keep_cells(ratings, held & positive), keep_cells(ratings, held & ~positive)


def _everyone_with(held: csr_array, why_none: str, among: np.ndarray | bool = True) -> dict[str, np.ndarray]:
    rows = np.flatnonzero((_counts(held) > 0) & among)
    if not len(rows):
        raise NobodyToTest(why_none)
    return {"all": rows}


@dataclass(frozen=True)
class Protocol:
    split: Callable[[Dataset, Seed], Split]
    summary: str
    headline: tuple[str, ...] = ("precision", "rank_score")  # the metrics to compare and plot
    top: int = 10
    repeatable: bool = True  # whether another seed hides other ratings
    tuned_like: Mapping[str, str] = field(default_factory=dict)  # groups too small to tune on their own


PROTOCOLS = {
    "thesis": Protocol(
        thesis,
        "Ten liked films are hidden from each user with at least 20 ratings and 11 positives. A fifth of "
        "those users are cold and keep five ratings; the active are the ten warm users with the most.",
        tuned_like={"active": "warm"},
    ),
    "club": Protocol(
        club,
        "Eight users with at least 35 ratings and 15 positives are alone. Ten liked films are hidden from "
        "each, and each keeps 15 undated ratings. Every seed is another club.",
    ),
    "later-films": Protocol(
        later_films,
        "All but 20 users stop once half of the ratings have been made. Up to ten liked films that "
        "nobody had rated by then are hidden from each of the 20.",
    ),
    "dislikes": Protocol(
        dislikes,
        "A random fifth of all ratings is hidden. Of the hidden films that reach a list, how many "
        "were disliked?",
        ("dislike_share", "precision"),
    ),
    "new-films": Protocol(
        new_films,
        "A random fifth of the films lose all their ratings and user tags, and only they are ranked.",
    ),
    "tagging": Protocol(
        tagging,
        "Users who tagged five or more items lose a fifth of them, with their tags on them.",
        ("precision", "recall"),
        top=3,
    ),
    "time": Protocol(
        time, "The latest fifth of each user's ratings is hidden; its positives are sought.", repeatable=False
    ),
}
