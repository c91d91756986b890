"""Matching what someone types with a person's name. Both are folded."""

from enum import IntEnum

from recommender.titles.search import MOST_WORDS, RUN_TOGETHER

STEM = 4
FEWEST_LETTERS = 3  # fewer begin a large share of all names, except in Chinese, Japanese and Korean


class Fit(IntEnum):
    NONE = 0
    BEGINNINGS = 1
    WHOLE_WORDS = 2
    LAST_NAME = 3  # whole words, the last among them


def stem_of(typed: str) -> str:
    """Letters that every fitting name holds once its spaces are gone. Empty if it can name nobody."""
    words = typed.split()
    letters = "".join(words)
    is_title = len(words) > MOST_WORDS or "the" in words
    if is_title or len(letters) < (2 if letters >= "\u3040" else FEWEST_LETTERS):
        return ""
    return max(words, key=len)[:STEM]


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
