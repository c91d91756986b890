"""Keys on which two spellings of one title meet."""

import re
from dataclasses import dataclass
from functools import lru_cache

from recommender.titles import fold

_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen"
_ROMAN = "ii iii iv v vi vii viii ix x xi xii xiii"
_SAME = (
    {word: str(number) for number, word in enumerate(_WORDS.split(), 1)}
    | {word: str(number) for number, word in enumerate(_ROMAN.split(), 2)}
    | {"volume": "vol", "pt": "part", "versus": "vs", "doctor": "dr", "mister": "mr", "saint": "st"}
)
_ARTICLES = {"the", "a", "an"}
_COUNTERS = {"part", "vol", "chapter", "episode"}
_SUBTITLE = re.compile(r": | [-–—] |,? or,? ")
_SHORTEST_PIECE = 4
_MOST_WORDS = 12  # in a piece


@dataclass(frozen=True, slots=True)
class Spelling:
    exact: str  # without case, accents, punctuation or spaces, and with numbers as digits
    loose: str  # also without articles, "and", or the "Part" before a number
    words: tuple[str, ...]  # of `loose`
    parts: tuple[str, ...]  # the title and subtitle apart, each loose

    @classmethod
    @lru_cache(maxsize=1 << 15)  # a worker meets the same catalogue in every import
    def of(cls, title: str) -> "Spelling":
        words = _words(title)
        kept = _telling(words)
        parts = _SUBTITLE.split(title)
        loose_parts = tuple("".join(_telling(_words(part))) for part in parts) if len(parts) > 1 else ()
        return cls("".join(words) or title, "".join(kept) or title, kept, loose_parts)

    def pieces(self) -> set[str]:
        """What a service that shortens titles might keep: a title or subtitle, or the first or last words."""
        ends = (
            "".join(words)
            for count in range(1, min(len(self.words), _MOST_WORDS))
            for words in (self.words[:count], self.words[-count:])
        )
        return {piece for piece in ends if len(piece) >= _SHORTEST_PIECE} | set(filter(None, self.parts))


def _words(title: str) -> list[str]:
    words = fold(title.replace("&", " and ")).split()
    if len(words) > 1:  # a title that is only a number is known by its spelling
        words = [_SAME.get(word, word) for word in words]
    return [
        "1" if word == "i" and place and words[place - 1] in _COUNTERS else word
        for place, word in enumerate(words)
    ]


def _telling(words: list[str]) -> tuple[str, ...]:
    kept = (
        word
        for word, following in zip(words, [*words[1:], ""], strict=False)
        if word not in _ARTICLES and word != "and" and not (word in _COUNTERS and following.isdigit())
    )
    return tuple(kept) or tuple(words)
