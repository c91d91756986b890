"""Finding titles from what people type: in any order, half typed, run together or misspelt."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from recommender.titles.normalising import fold
from recommender.titles.numerals import spellings

MOST_WORDS = 20
FEW = 3  # a search that finds fewer films, and no whole title, is tried again with typos allowed
RUN_TOGETHER = 6  # letters, from which text that spans words may also stop inside one
OPTIONAL = frozenset({"the", "a", "an", "and", "le", "la", "les", "l", "el", "il", "der", "das"})
SHORT_TYPOS = {"teh": "the", "hte": "the", "adn": "and", "fo": "of"}  # a distance would mean nothing

# Relevance is on the scale of log(number of ratings), which callers add: the small terms trade against it.
EXACT, WHOLE_TITLE, MAIN_TITLE, WHOLE_WORDS, OPENING, EACH_TYPO, GUESSED = 200, 100, 20, 1.5, 1.5, -4, -1000

_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


class TitleIndex:
    """Masks and scores inside are per title, since a film can have several."""

    def __init__(self, folded: Sequence[str], years: Sequence[int]) -> None:
        """For each film, its folded titles (one a line, the main one first) and its year or 0."""
        per_film = [text.split("\n") for text in folded]
        self.titles = list(chain.from_iterable(per_film))
        self.film = np.repeat(np.arange(len(per_film)), [len(own) for own in per_film])
        self.is_main = np.diff(self.film, prepend=-1) > 0
        self.years = np.array(years, np.int32)[self.film]

        postings: dict[str, list[int]] = defaultdict(list)
        sizes, self.keys = [], []
        for number, title in enumerate(self.titles):
            words = title.split()
            for word in words:
                postings[word].append(number)
            needed = _needed(words)
            sizes.append(len(needed))
            self.keys.append("".join(needed))
        self.sizes = np.array(sizes)
        # Sorted, so that the words with one beginning, and their titles, are each one slice.
        self.words = sorted(postings)
        self.postings = np.fromiter(chain.from_iterable(postings[word] for word in self.words), np.int32)
        self.bounds = np.cumsum([0, *(len(postings[word]) for word in self.words)])

        self.joined = "\n".join(self.titles).replace(" ", "")
        self.starts = np.cumsum([0, *(len(title) - title.count(" ") + 1 for title in self.titles)])
        self.prefixes = np.array([key[:4] for key in self.keys], "U4")
        self._stems: dict[int, list[str]] = {}

    def search(self, query: str) -> tuple[np.ndarray, np.ndarray]:
        """The matching films' positions, ascending, and the relevance of each."""
        return self.search_together([self], query)[0]

    @staticmethod
    def search_together(indexes: Sequence["TitleIndex"], query: str) -> list[tuple[np.ndarray, np.ndarray]]:
        """What `search` gives for each, but guessing at typos only if one index of all their films would."""
        typed = fold(query).split()[:MOST_WORDS]
        scores = [index._as_typed(typed) for index in indexes]
        found = [index._by_film(own) for index, own in zip(indexes, scores, strict=True)]
        relevance = np.concatenate([own for _, own in found])
        if len(relevance) >= FEW or (relevance >= WHOLE_TITLE).any():
            return found
        return [
            index._by_film(np.maximum(own, index._guessed(typed)))
            for index, own in zip(indexes, scores, strict=True)
        ]

    def _as_typed(self, typed: list[str]) -> np.ndarray:
        if not typed or not self.titles:
            return np.full(len(self.titles), -np.inf)
        return np.maximum(self._by_words(typed, typos=False), self._run_together(typed))

    def _guessed(self, typed: list[str]) -> np.ndarray:
        if not typed or not self.titles:
            return np.full(len(self.titles), -np.inf)
        typed = [SHORT_TYPOS.get(word, word) for word in typed]
        return np.maximum(self._by_words(typed, typos=True), self._nearly(typed)) + GUESSED

    def _by_film(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        found = np.flatnonzero(scores > -np.inf)
        films, first = np.unique(self.film[found], return_index=True)
        return films, np.maximum.reduceat(scores[found], first)

    def _by_words(self, typed: list[str], *, typos: bool) -> np.ndarray:
        """Every word that matters begins a word of the title, or is the film's year."""
        needed = _needed(typed)
        scores, spelt = np.zeros(len(self.titles)), np.zeros(len(self.titles), np.int8)
        accounted = np.ones(len(scores), bool)  # no typed word is only a beginning
        for word in needed:
            fit, whole = np.full(len(scores), -np.inf), np.zeros(len(scores), bool)
            if typos:
                self._misspelt(word, fit, whole)
            fit[self._titles_with(word, word + "\U0010ffff")] = 0
            for same in {word} if word == "x" else {*spellings(word)} - {"x"}:  # it is seldom ten
                postings = self._titles_with(same, same + " ")
                fit[postings], whole[postings] = WHOLE_WORDS / len(needed), True
            spelt += whole
            if len(word) == 4 and word.isascii() and word.isdigit() and int(word):
                dated = self.years == int(word)
                fit[dated], whole[dated] = WHOLE_WORDS / len(needed), True
            scores += fit
            accounted &= whole
        found = np.flatnonzero(scores > -np.inf)
        scores[found] += OPENING * np.strings.startswith(self.prefixes[found], "".join(needed)[:4])
        if needed[0] in OPTIONAL:  # nothing but articles, which `sizes` does not count
            return scores
        covered = found[accounted[found] & (spelt[found] >= self.sizes[found])]
        scores[covered] += WHOLE_TITLE + MAIN_TITLE * self.is_main[covered]
        return scores

    def _misspelt(self, word: str, fit: np.ndarray, whole: np.ndarray) -> None:
        if not (allowed := _typos_allowed(word)):
            return
        close = [(place, typos, True) for place, typos in _within(word, self.words, allowed)]
        if len(word) > 4:  # it may also be unfinished
            close += [(place, 1.5, False) for place, _ in _within(word, self._beginnings(len(word)), 1)]
        for place, typos, is_whole in close:
            postings = self.postings[self.bounds[place] : self.bounds[place + 1]]
            fit[postings] = np.maximum(fit[postings], EACH_TYPO * typos)
            whole[postings] |= is_whole

    def _run_together(self, typed: list[str]) -> np.ndarray:
        """The letters in order, wherever the spaces fall: "spiderman", "bat man"."""
        scores, letters = np.full(len(self.titles), -np.inf), "".join(typed)
        anywhere = bool(_UNSPACED_SCRIPT.search(letters))
        # One letter or an article is in most titles, so look only for a title that is nothing else.
        is_common = not anywhere and (len(letters) == 1 or letters in OPTIONAL)
        pattern = re.escape(letters) + ("(?![^\n])" if is_common else "")
        places = np.fromiter((hit.start() for hit in re.finditer(pattern, self.joined)), np.int64)
        numbers = np.searchsorted(self.starts, places, side="right") - 1
        offsets = places - self.starts[numbers]
        if len(letters) <= 3 and not anywhere:
            numbers, offsets = numbers[offsets == 0], offsets[offsets == 0]
        for number, start in zip(numbers.tolist(), offsets.tolist(), strict=True):
            edges = [0, *accumulate(map(len, self.titles[number].split()))]  # where its words meet
            end = start + len(letters)
            if (start, end) == (0, edges[-1]):
                scores[number] = EXACT + MAIN_TITLE * self.is_main[number]
            elif self.keys[number] == letters:
                scores[number] = WHOLE_TITLE + MAIN_TITLE * self.is_main[number]
            elif anywhere or (start in edges and (end in edges or len(letters) >= RUN_TOGETHER)):
                scores[number] = max(scores[number], OPENING * (start == 0) + WHOLE_WORDS * (end in edges))
        if (needed := _needed(typed)) != typed:  # an article too many
            return np.maximum(scores, np.minimum(self._run_together(needed), WHOLE_TITLE + MAIN_TITLE))
        return scores

    def _nearly(self, typed: list[str]) -> np.ndarray:
        """Whole titles within a typo or two, wherever the spaces fall."""
        scores, letters = np.full(len(self.titles), -np.inf), "".join(_needed(typed))
        if allowed := _typos_allowed(letters):
            for number, typos in _within(letters, self.keys, allowed):
                scores[number] = WHOLE_TITLE + MAIN_TITLE * self.is_main[number] + EACH_TYPO * typos
        return scores

    def _titles_with(self, first: str, before: str) -> np.ndarray:
        low, high = bisect_left(self.words, first), bisect_left(self.words, before)
        return self.postings[self.bounds[low] : self.bounds[high]]

    def _beginnings(self, length: int) -> list[str]:
        if length >= self._longest_word:
            return []
        if length not in self._stems:
            self._stems[length] = [word[:length] for word in self.words]
        return self._stems[length]

    @cached_property
    def _longest_word(self) -> int:
        return max(map(len, self.words), default=0)


def _needed(words: list[str]) -> list[str]:
    return [word for word in words if word not in OPTIONAL] or words


def _typos_allowed(word: str) -> int:
    return 0 if len(word) < 4 or word.isdigit() else 1 if len(word) < 8 else 2


def _within(text: str, choices: list[str], typos: int) -> list[tuple[int, float]]:
    """Places and distances. Swapping two neighbouring letters is one typo."""
    found = process.extract(text, choices, scorer=OSA.distance, score_cutoff=typos, limit=None)
    return [(place, distance) for _, distance, place in found]
