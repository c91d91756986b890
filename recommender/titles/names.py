"""Matching what someone types with a person's name. Both are folded."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from recommender.titles.search import RUN_TOGETHER

# So few must be a whole word, since they begin a large share of all names. East Asian scripts need only two.
FEWEST_LETTERS = 3


class Fit(IntEnum):
    NONE = 0
    BEGINNINGS = 1
    WHOLE_WORDS = 2
    LAST_NAME = 3  # whole words, the last among them


class NameIndex:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.joined = "\n".join(names).replace(" ", "")
        self.starts = np.cumsum([0, *(len(name) - name.count(" ") + 1 for name in names)])

    def search(self, typed: str) -> dict[str, Fit]:
        """None fits too few letters, or what must be a title. Words that are all short must be in order."""
        words = typed.split()
        stem = max(words, key=len, default="")
        if len(stem) < FEWEST_LETTERS:
            stem = "".join(words)
        if len(stem) < (2 if stem >= "\u3040" else FEWEST_LETTERS) or "the" in words:
            return {}
        places = [hit.start() for hit in re.finditer(re.escape(stem), self.joined)]
        numbers = np.unique(np.searchsorted(self.starts, places, side="right") - 1)
        names = (self.names[number] for number in numbers.tolist())
        least = Fit.WHOLE_WORDS if typed.isascii() and len(typed) == FEWEST_LETTERS else Fit.BEGINNINGS
        return {name: how for name in names if (how := fit(typed, name)) >= least}


def fit(typed: str, name: str) -> Fit:
    """Each typed word begins a word of its own, in any order. Or the spaces fall elsewhere: "deniro"."""
    wanted, words = typed.split(), name.split()
    return max(_by_words(wanted, words), _run_together("".join(wanted), words))


def _by_words(wanted: list[str], words: list[str]) -> Fit:
    left, whole = sorted(words, key=len), True
    for word in sorted(wanted, key=len, reverse=True):  # or "j" might take the word that "jones" needs
        if (taken := next((other for other in left if other.startswith(word)), None)) is None:
            return Fit.NONE
        left.remove(taken)
        whole &= taken == word
    if not whole:
        return Fit.BEGINNINGS
    return Fit.LAST_NAME if words[-1] in wanted else Fit.WHOLE_WORDS


def _run_together(letters: str, words: list[str]) -> Fit:
    endings = ["".join(words[start:]) for start in range(len(words))]
    if letters in endings:
        return Fit.LAST_NAME
    is_begun = len(letters) >= RUN_TOGETHER and any(ending.startswith(letters) for ending in endings)
    return Fit.BEGINNINGS if is_begun else Fit.NONE
