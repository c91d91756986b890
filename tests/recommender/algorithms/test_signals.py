"""Each of `hybrid`'s signals against its formula, written out densely and slowly."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from recommender.algorithms.hybrid import Hybrid
from recommender.algorithms.hybrid.inputs import YEAR, Inputs, learn_base
from recommender.dataset import Dataset

USERS, FILMS, TAGS = 12, 14, 4
random = np.random.default_rng(1)
STARS = random.integers(1, 6, (USERS, FILMS)) * (random.random((USERS, FILMS)) < 0.55)
TIMES = 10**9 + 10**6 * random.permutation(USERS * FILMS).reshape(USERS, FILMS)  # 2001 to 2006
CARRIED = (random.random((FILMS, TAGS)) < 0.4) | (np.arange(FILMS)[:, None] % TAGS == np.arange(TAGS))
YEARS = 1995 + np.arange(FILMS)
OWN = np.array([5, 0, 1, 0, 0, 4, 0, 0, 0, 2, 0, 0, 0, 0])
NOW = 35.5  # years since 1970, so the last three films are not out yet
FAME, ACCLAIM = (
    10.0 * np.arange(FILMS),
    3 + np.arange(FILMS) % 3 * (np.arange(FILMS) > 0) / 2,
)  # one unknown fame
PENALTY = 10  # the typical profile's size is never taken to be less

RATED, COUNTS = STARS > 0, (STARS > 0).sum(axis=0)
SITE_MEAN = (STARS.sum() + 3.4 * 20) / (RATED.sum() + 20)
CROWD = USERS / (USERS + 10) * RATED.sum() / (RATED.sum() + 500)
CHANCES = np.where(FAME > 0, FAME, np.quantile(FAME[1:], 0.25))
CHANCES /= CHANCES.sum()
VECTORS = CARRIED * np.log((1 + FILMS) / (1 + CARRIED.sum(axis=0)))
VECTORS /= np.linalg.norm(VECTORS, axis=1, keepdims=True)


def mean(stars):
    return (stars.sum(axis=-1, keepdims=True) + 2 * SITE_MEAN) / ((stars > 0).sum(axis=-1, keepdims=True) + 2)


def normalised(stars):
    return stars / mean(stars)


def centred(stars):
    return (stars - mean(stars)) * (stars > 0)


def ease(reading, penalty):
    inverse = np.linalg.inv(reading(STARS).T @ reading(STARS) + penalty * PENALTY * np.eye(FILMS))
    return reading(OWN) @ (np.eye(FILMS) - inverse / inverse.diagonal())


def normalised_ridge():
    """H, with heavy raters damped and much-rated films penalised more."""
    weights = RATED.sum(axis=1) ** -0.35
    weights *= RATED.sum() / (weights @ RATED.sum(axis=1))
    gram = normalised(STARS).T * weights @ normalised(STARS)
    return np.linalg.solve(gram + np.diag(1.2 * PENALTY + 0.7 * gram.diagonal()), gram)


def expectation():
    ridge, given = normalised_ridge(), normalised(OWN)
    return (given @ ridge - given * ridge.diagonal()) / (1 - ridge.diagonal())


def fame():
    observed, shapes = (normalised(STARS) ** 2).sum(axis=0), np.where(FAME > 0, 4, 0.3)
    first = np.where(RATED, TIMES, np.inf).min(axis=0)
    observed, exposed = observed * (1 - CROWD), ((TIMES * RATED).max(axis=1)[:, None] >= first).mean(axis=0)
    shares = CHANCES * (shapes + observed) / (shapes + CHANCES * observed.sum() * exposed)
    return np.log(shares) - np.average(np.log(shares), weights=shares)


def mainstream():
    logs = np.log(CHANCES) - np.log(CHANCES) @ CHANCES
    return logs * (normalised(OWN) @ logs) / (normalised(OWN).sum() + 2)


def compressed(sums, own=OWN):
    sums = sums * (own == 0)
    return np.arcsinh(2 * sums / np.sqrt(sums @ sums / 200))


def reception():
    return centred(STARS).sum(axis=0) / (COUNTS + 5)


def residuals(stars):
    left = (centred(stars) - reception()) * (stars > 0)
    squares, counts = (left**2).sum(axis=-1, keepdims=True), (stars > 0).sum(axis=-1, keepdims=True)
    return left / np.sqrt((squares + 3) / (counts + 4))


def neighbours():
    given = normalised(STARS)
    sizes, totals = given.sum(axis=1, keepdims=True) + 5, given.sum(axis=0) + 3
    logs = np.log1p(2 * (given / sizes) / (totals / totals.sum())) @ normalised(OWN) * 0.9 / np.sqrt(4)
    years_apart = np.abs(NOW - (TIMES * RATED).max(axis=1) / YEAR)
    return compressed((np.exp(logs) * (logs > 0) * (0.1 + np.exp(-years_apart))) @ (given / np.sqrt(sizes)))


def lift(features, smoothing):
    expected = expectation().clip(min=0)
    expected += max(normalised(OWN).sum() - expected.sum(), 0) * CHANCES
    return np.log((normalised(OWN) @ features + smoothing) / (expected @ features + smoothing))


def session(own=OWN, users=range(USERS)):
    near = np.zeros((FILMS, FILMS))
    for user in users:
        in_order = sorted(np.flatnonzero(RATED[user]), key=TIMES[user].__getitem__)
        for (i, first), (j, second) in permutations(enumerate(in_order), 2):
            near[first, second] += np.exp(-abs(i - j) / 3) * (abs(i - j) <= 4)
    return compressed(normalised(own) @ (near / np.sqrt(np.outer(COUNTS + 3, COUNTS + 3))), own)


FORMULAS = {
    "co-occurrence": lambda: compressed(expectation()),
    "two-steps": lambda: compressed(normalised(OWN) @ normalised_ridge() @ normalised_ridge()),
    "fame": fame,
    "mainstream": mainstream,
    "acclaim": lambda: ACCLAIM - ACCLAIM @ CHANCES,
    "liked-co-occurrence": lambda: compressed(ease(lambda stars: 1.0 * (stars >= mean(stars)), 1.2)),
    "residuals": lambda: 3 * ease(residuals, 2.5),
    "neighbours": neighbours,
    "popularity": lambda: np.log1p(COUNTS) - np.average(np.log1p(COUNTS), weights=COUNTS),
    "reception": reception,
    "tag-lift": lambda: VECTORS @ lift(VECTORS, 0.2 + 0.8 * CROWD),
    "tag-opinion": lambda: VECTORS @ (centred(OWN) @ VECTORS / (normalised(OWN) @ VECTORS + 1)),
    "era": lambda: lift(np.exp(-np.abs(YEARS[:, None] - YEARS) / 6), 1.5),
    "session": session,
    "recency": lambda: np.where(YEARS > 2005, -1, np.exp((YEARS - 2005.5) / 3)),
}


def as_ratings(stars):
    return {film: value for film, value in enumerate(stars.tolist()) if value}


@pytest.fixture(scope="module")
def data():
    tags = {film: list(map(str, np.flatnonzero(CARRIED[film]))) for film in range(FILMS)}
    data = Dataset.from_records(tags, dict(enumerate(map(as_ratings, STARS))))
    catalogue, profiles = (
        replace(data.catalogue, years=YEARS, fame=FAME, acclaim=ACCLAIM),
        replace(data.profiles, times=TIMES[RATED]),
    )
    return replace(data, catalogue=catalogue, profiles=profiles)


@pytest.fixture
def newcomer(data):
    return replace(data.profile(as_ratings(OWN)), times=np.full(4, round(NOW * YEAR)))


def values(name, data, profiles):
    (signal,) = (kind() for kind in Hybrid.signal_types if kind.name == name)
    base = learn_base(data, 1.2)
    signal.learn(Inputs(data.profiles, base), data)
    return signal.values(Inputs(profiles, base))


@pytest.mark.parametrize("name", [signal.name for signal in Hybrid.signal_types if signal.name != "uptake"])
def test_a_signal_follows_its_formula(data, newcomer, name):
    expected = FORMULAS[name]()
    assert np.ptp(expected) > 0.05
    np.testing.assert_allclose(values(name, data, newcomer)[0], expected, atol=1e-4)


def test_uptake_is_what_a_film_would_gain_had_the_crowd_still_been_rating():
    ratings = {user: {0: 4} if user < 100 else {1: 4} for user in range(102)}
    data = Dataset.from_records({0: [], 1: []}, ratings)
    data = replace(data, profiles=replace(data.profiles, times=np.repeat([10**9, 2 * 10**9], [100, 2])))
    scaled = 2 * 2 / np.sqrt((100**2 + 2**2) / 200)
    gain = np.arcsinh(scaled * (112 / 12 - 4)) - np.arcsinh(scaled)
    past, present = values("uptake", data, data.profiles)[[0, -1]]
    assert list(past) == [0, 0] and present == pytest.approx([0, gain], abs=1e-4)


def test_the_weights_slide_from_those_for_nobody_to_those_for_a_crowd(data, newcomer):
    def weight(signal):
        choosing = CROWD * signal.choosing[0] + (1 - CROWD) * signal.alone[0][0]
        liking = CROWD * signal.liking[0] + (1 - CROWD) * signal.alone[1][0]
        mixed, alone = choosing + 2 * (1 - 0.6 * CROWD) * liking, signal.alone[0][0] + 2 * signal.alone[1][0]
        return mixed + CROWD / 2 * (alone - mixed)

    expected = sum(FORMULAS.get(signal.name, int)() * weight(signal) for signal in Hybrid.signal_types)
    np.testing.assert_allclose(Hybrid(tune="no", caution=2).fit(data).score(newcomer)[0], expected, atol=1e-3)


def test_two_steps_leave_out_a_persons_own_row(data):
    """Against a refit with the same scales, for a user who took half of their ratings back."""
    base, left = learn_base(data, 1.2), STARS[3] * (np.arange(FILMS) % 2)
    others = np.delete(base["training"].toarray(), 3, axis=0)
    ridge = np.linalg.solve(others.T @ others + 1.2 * PENALTY * np.eye(FILMS), others.T @ others)
    expected = compressed(normalised(left) * base["scales"] @ ridge @ ridge / base["scales"], left)
    found = values("two-steps", data, data.profile(as_ratings(left), user=3))
    np.testing.assert_allclose(found[0], expected, atol=1e-3)


def test_a_rating_taken_back_keeps_only_other_peoples_session_links(data):
    left = STARS[3] * (np.arange(FILMS) % 2)
    profile = data.profile(as_ratings(left), user=3)
    expected = session(left, users=set(range(USERS)) - {3})
    assert not np.allclose(expected, session(left), atol=0.01)
    np.testing.assert_allclose(values("session", data, profile)[0], expected, atol=1e-4)


def test_predicted_stars_are_a_gaussian_process_over_the_baselines_errors(data, newcomer):
    gram, rated = residuals(STARS).T @ residuals(STARS), OWN > 0
    kernel = 0.25 + 1.6 * VECTORS @ VECTORS.T + np.linalg.solve(gram + 2.5 * PENALTY * np.eye(FILMS), gram)
    baseline = SITE_MEAN + data.biases["items"]
    baseline += (OWN - baseline)[rated].sum() / (4 + 4)
    errors = np.linalg.solve(kernel[rated][:, rated] + np.eye(4), (OWN - baseline)[rated])
    predicted = Hybrid(tune="no").fit(data).predict_stars(newcomer, np.arange(FILMS))
    np.testing.assert_allclose(predicted, baseline + kernel[:, rated] @ errors, atol=1e-4)


@pytest.mark.parametrize(("ratings", "share"), [(40, 0.5), (60, 0)])
def test_popularity_fades_out_as_a_profile_grows(ratings, share):
    data = Dataset.from_records(dict.fromkeys(range(61), ()), {0: {0: 5, 60: 5}, 1: {60: 5}})
    short, long = (
        values("popularity", data, data.profile(dict.fromkeys(range(n), 4))) for n in (20, ratings)
    )
    assert short[0, 60] > 0 and long == pytest.approx(share * short)


def test_a_tag_that_four_people_agree_on_counts_double():
    taggings = [(0, 0, "once"), *((user, 0, "agreed") for user in range(4))]
    vectors = learn_base(Dataset.from_records({0: [], 1: []}, {}, taggings), 3.5)["vectors"]
    assert vectors.toarray()[0] == pytest.approx(np.array([2, 1]) / np.sqrt(5))
