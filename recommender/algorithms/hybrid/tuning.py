"""Learning the signals' weights from the training data alone."""

from dataclasses import replace
from functools import partial

import numpy as np

from recommender.algorithms.hybrid.blend import REGULARISATION, Choices, fit_weights, size_shares
from recommender.algorithms.hybrid.inputs import BaseModel, Inputs
from recommender.algorithms.hybrid.signal import Signal
from recommender.algorithms.hybrid.trials import KINDS, Trials, choose_people, hide, kinds_for
from recommender.dataset import Dataset
from recommender.maths.sparse import cell_rows, ranks_in_rows
from recommender.maths.threads import in_parallel
from recommender.ranking import best

FOLDS = 5
LEAST_CROWD = 0.1  # below it, the trials would barely move a weight
FEWEST_TRIALS, MOST_TRIALS, TRIAL_CELLS = 1500, 3600, 4_000_000
LEADERS, OTHERS = 40, 30  # a trial's candidates: the best by the defaults, and a sample of the rest
OTHERS_WEIGHT = 0.01  # enough to keep the tail from jumping ahead, while the top of the list decides
JUDGED = 40  # hidden ratings of a trial that teach liking from disliking
EXCLUDED = -1e4
BLOCK_CELLS = 1_000_000


def learn_weights(
    data: Dataset,
    base: BaseModel,
    signals: list[Signal],
    choosing: np.ndarray,
    liking: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """From those defaults, each SIZES × signals, the weights that best predict hidden ratings.

    `choosing` picks the hidden liked films out of all films; `liking` picks them out of the hidden films.
    The less of a crowd there is, the harder the defaults are to outweigh.
    """
    random, films = np.random.default_rng(0), len(data.catalogue)
    wanted = int(np.clip(TRIAL_CELLS // max(films, 1), FEWEST_TRIALS, MOST_TRIALS))
    people = choose_people(data.profiles, wanted, random)
    if len(people) < FOLDS or base["crowd"] < LEAST_CROWD:
        return choosing, liking
    folds = np.array_split(people, FOLDS)
    if (fifth := np.count_nonzero(data.profiles.counts) // FOLDS) * len(KINDS) >= 2 * wanted:
        folds = [people[:fifth]]  # so many people that one fold gives all the trials needed
    rounds = min(len(KINDS), round(wanted / sum(map(len, folds))))

    found, turns = [], kinds_for(data.profiles)
    for fold in folds:
        refitted = _without(data, fold, base, signals)
        jobs = []
        for block in np.array_split(fold, min(len(fold), -(-len(fold) * films // BLOCK_CELLS))):
            for turn, own_random in enumerate(random.spawn(rounds)):
                kinds = np.take(turns, block + turn, mode="wrap")
                trials = hide(data.profiles.take(block), kinds, own_random)
                jobs.append(partial(_observe, trials, own_random, base, refitted, choosing))
        found += in_parallel(jobs)
    chosen, liked = zip(*found, strict=True)
    penalty = REGULARISATION / base["crowd"] ** 3
    return fit_weights(Choices.join(chosen), choosing, penalty), fit_weights(
        Choices.join(liked), liking, penalty
    )


def _without(data: Dataset, rows: np.ndarray, base: BaseModel, signals: list[Signal]) -> list[Signal]:
    """The signals as they would be had those people rated nothing. Most leave a person out by themselves."""
    profiles, kept = data.profiles, ~np.isin(np.arange(len(data.profiles)), rows)
    others = replace(
        data, profiles=profiles.keep(np.repeat(kept, profiles.counts), kept[profiles.taggings.users])
    )
    training = Inputs(others.profiles, base)
    refitted = [type(signal)() if signal.refit_in_folds else signal for signal in signals]
    for signal in refitted:
        if signal.refit_in_folds:
            signal.learn(training, others)
    return refitted


def _observe(
    trials: Trials, random: np.random.Generator, base: BaseModel, signals: list[Signal], defaults: np.ndarray
) -> tuple[Choices, Choices]:
    inputs, counts = Inputs(trials.profiles, base), trials.profiles.counts
    outcomes, rows = trials.outcomes.toarray(), np.arange(len(counts))[:, None]
    values = [np.broadcast_to(signal.values(inputs), outcomes.shape) for signal in signals]

    def choices(columns: np.ndarray, offsets: np.ndarray, counted: np.ndarray) -> Choices:
        features = np.stack([value[rows, columns] for value in values], axis=-1)
        liked = (outcomes[rows, columns] > 0) & counted
        # A long history that is cut short must not drown out the people whose history is short.
        hidden = np.abs(outcomes).sum(axis=1, keepdims=True)
        chosen = liked * np.minimum(np.sqrt(counts[:, None] / hidden), 1)
        features = features - features[:, :1]
        return Choices(counts, features, offsets.astype(np.float32), chosen.astype(np.float32))

    scores = np.zeros_like(outcomes)
    for weights, value in zip((size_shares(counts) @ defaults).T.astype(np.float32), values, strict=True):
        scores += weights[:, None] * value
    scores[inputs.cells] = -np.inf
    leaders = best(scores, LEADERS).items
    scores[rows, leaders] = -np.inf
    others = random.integers(scores.shape[1], size=(len(counts), OTHERS))
    sampled = np.where(
        np.isfinite(scores[rows, others]), np.log(OTHERS_WEIGHT * scores.shape[1] / OTHERS), EXCLUDED
    )
    choosing = choices(
        np.hstack([leaders, others]),
        np.hstack([np.where(leaders >= 0, 0, EXCLUDED), sampled]),
        np.hstack([leaders >= 0, np.zeros(others.shape, bool)]),
    )

    hidden, judged = trials.outcomes, np.full((len(counts), JUDGED), -1)
    ranks = ranks_in_rows(hidden, random.random(hidden.nnz))
    judged[cell_rows(hidden)[ranks < JUDGED], ranks[ranks < JUDGED]] = hidden.indices[ranks < JUDGED]
    return choosing, choices(judged, np.where(judged >= 0, 0, EXCLUDED), judged >= 0)
