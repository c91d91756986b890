"""Bending any algorithm's lists to what a person asks for, with each change kept as a part of the score.

Effects are measured in the person's spread: how far their best ten candidates stand, on average, above their
hundredth. So one spread lifts a film from the hundredth place into the top ten, whatever the algorithm.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Part, Source
from recommender.dataset import Catalogue, Dataset
from recommender.errors import InputError
from recommender.maths.sparse import row_columns
from recommender.profiles import Profiles
from recommender.ranking import NO_ITEM, best
from recommender.titles.franchises import find_franchises, spaced

HEAD, DEPTH = 10, 100
SPARE = 30  # films ranked beyond a list's end, to fill the places of those that wait


class Lean(StrEnum):
    MORE = "more"
    LESS = "less"
    NEVER = "never"


TAG_SPREADS = {Lean.MORE: 1.0, Lean.LESS: -1.0}
# From familiar to adventurous: spreads gained for each unit of unfamiliarity.
ADVENTURE_SPREADS = {-2: -0.5, -1: -0.2, 0: 0.0, 1: 0.1, 2: 0.2}

# A place in a list. `score` includes `adventure` and `variety`, and `spread` gives the tags' share of it.
PICK = np.dtype(
    [("item", "<i8"), ("score", "<f8"), ("spread", "<f4"), ("adventure", "<f4"), ("variety", "<f4")]
)


@dataclass(frozen=True)
class Wishes:
    """What one person asked for, in catalogue positions."""

    tags: Mapping[int, Lean] = field(default_factory=dict)
    dismissed: Sequence[int] = ()
    adventure: int = 0  # a key of ADVENTURE_SPREADS


@dataclass(frozen=True)
class Filter:
    """Which films to list. A range includes its ends, and leaves out films whose value is unknown."""

    genre: str = ""  # as a tag
    year_from: int | None = None
    year_to: int | None = None
    runtime_from: int | None = None  # in minutes
    runtime_to: int | None = None

    def __post_init__(self) -> None:
        if self.year_from and self.year_to and self.year_from > self.year_to:
            raise InputError(f"The first year, {self.year_from}, is after the last, {self.year_to}.")
        check_runtimes(self.runtime_from, self.runtime_to)

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def mask(self, catalogue: Catalogue) -> np.ndarray:
        allowed = np.ones(len(catalogue), bool)
        if self.genre:
            wanted = np.zeros(len(catalogue.tags), np.float32)
            wanted[catalogue.tag_positions.get(self.genre, slice(0))] = 1
            allowed &= catalogue.genres @ wanted > 0
        for values, low, high in (
            (catalogue.years, self.year_from, self.year_to),
            (np.asarray(catalogue.runtimes), self.runtime_from, self.runtime_to),
        ):
            if low or high:
                allowed &= (values >= (low or 1)) & (values <= (high or np.inf)) if len(values) else False
        return allowed


def check_runtimes(shortest: int | None, longest: int | None) -> None:
    if shortest and longest and shortest > longest:
        raise InputError(f"The shortest runtime, {shortest}, is more than the longest, {longest}.")


class Steerer:
    """Steers lists of one data set. What it works out about the films is kept, so keep it too."""

    def __init__(self, data: Dataset) -> None:
        self.data = data

    def lists(
        self,
        scores: np.ndarray,
        profiles: Profiles,
        wishes: Mapping[int, Wishes],
        count: int,
        *,
        varied: bool = False,
        allowed: np.ndarray | None = None,
    ) -> list[np.ndarray]:
        """Each person's top `count` as PICK records, from candidates' scores, which it may overwrite.

        `wishes` holds the rows of those who steer. `allowed` narrows the lists without changing the spread.
        """
        if wishes:
            scores = scores.astype(np.float64, copy=False)
        steered = {row: self._steer(scores[row], profiles, row, own) for row, own in wishes.items()}
        if allowed is not None:
            scores[:, ~allowed] = -np.inf
        top = best(scores, count + SPARE if varied else count)
        table = np.zeros(top.items.shape, PICK)
        table["item"], table["score"] = top.items, top.scores
        lengths = (top.items != NO_ITEM).sum(axis=1).tolist()
        lists = [picks[:length] for picks, length in zip(table, lengths, strict=True)]
        if varied:
            lists = [self._vary(picks, row, count) for picks, row in zip(lists, scores, strict=True)]
        for row, (spread, adventure) in steered.items():
            lists[row]["spread"], lists[row]["adventure"] = spread, adventure[lists[row]["item"]]
        return lists

    def parts(self, pick: np.void, item: int, wishes: Wishes) -> list[Part]:
        """What steering added to the algorithm's own score for this film."""
        carried = row_columns(self.data.item_tags, item).tolist() if wishes.tags else []
        parts = [
            Part(Source.STEERING, TAG_SPREADS[lean] * float(pick["spread"]), tag=tag)
            for tag in carried
            if (lean := wishes.tags.get(tag)) in TAG_SPREADS
        ]
        parts += [
            Part(Source.STEERING, float(pick["adventure"])),
            Part(Source.VARIETY, float(pick["variety"])),
        ]
        return [part for part in parts if part.value]

    @cached_property
    def franchises(self) -> np.ndarray:
        return find_franchises(self.data)

    def _steer(
        self, scores: np.ndarray, profiles: Profiles, row: int, wishes: Wishes
    ) -> tuple[float, np.ndarray]:
        """Changes one person's scores in place. Gives their spread, and what adventure added to each film."""
        leaders = best(scores[None], DEPTH).items[0]
        leaders = leaders[leaders != NO_ITEM]
        adventure = np.zeros(len(scores), np.float32)
        if not len(leaders):
            return 0.0, adventure
        spread = _spread(scores, leaders)
        if wishes.adventure:
            familiarity = self._familiarity(row_columns(profiles.known, row))
            adventure[:] = (
                ADVENTURE_SPREADS[wishes.adventure] * spread * (familiarity[leaders].mean() - familiarity)
            )
            scores += adventure
        for tag, lean in wishes.tags.items():
            scores[row_columns(self._films_by_tag, tag)] += TAG_SPREADS.get(lean, -np.inf) * spread
        scores[np.asarray(wishes.dismissed, int)] = -np.inf
        return spread, adventure

    def _familiarity(self, known: np.ndarray) -> np.ndarray:
        """z(ln(1 + raters)) + z(√ of the summed tag cosines with the known films), for each film."""
        similarity = self._vectors @ self._vectors[known].sum(axis=0)
        return self._popularity + _standardised(np.sqrt(similarity))

    def _vary(self, picks: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
        """A film that has to wait gives up its lead over the film before it, so the list stays sorted."""
        order, kept = spaced(self.franchises[picks["item"]].tolist(), count)
        if not kept and len(picks) >= count + SPARE and np.isfinite(scores).sum() > len(picks):
            top = best(scores[None], 4 * len(picks))
            deeper = np.zeros(top.items.shape[1], PICK)
            deeper["item"], deeper["score"] = top.items[0], top.scores[0]
            return self._vary(deeper[deeper["item"] != NO_ITEM], scores, count)
        picks = picks[order]
        lowered = np.minimum.accumulate(picks["score"])
        picks["variety"], picks["score"] = lowered - picks["score"], lowered
        return picks

    @cached_property
    def _films_by_tag(self) -> csr_array:
        return self.data.item_tags.T.tocsr()

    @cached_property
    def _vectors(self) -> csr_array:
        return self.data.tag_vectors

    @cached_property
    def _popularity(self) -> np.ndarray:
        return _standardised(np.log1p(self.data.profiles.item_counts))


def _spread(scores: np.ndarray, leaders: np.ndarray) -> float:
    """Where the leaders all tie, the range of all the candidates serves; where those do too, 1."""
    gap = (scores[leaders[:HEAD]] - scores[leaders[-1]]).mean()
    return float(np.float32(gap) or np.float32(np.ptp(scores[np.isfinite(scores)])) or 1)


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std() if np.ptp(values) > 1e-6 else np.zeros(len(values))
