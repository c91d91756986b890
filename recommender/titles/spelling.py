"""Keys on which two spellings of one title meet."""

import re
from dataclasses import dataclass
from functools import lru_cache

from recommender.titles.normalising import BEFORE_SUBTITLE, fold
from recommender.titles.numerals import in_digits

_SYMBOLS = str.maketrans({"&": " and ", "%": " percent ", "@": " at "} | dict.fromkeys("♥♡❤", " heart "))
_DOLLAR_AS_LETTER = re.compile(r"\$(?=[^\W\d])|(?<=[^\W\d])\$")
_SAME = {"volume": "vol", "pt": "part", "versus": "vs", "doctor": "dr", "mister": "mr", "saint": "st"} | {
    "brothers": "bros",
    "junior": "jr",
    "number": "no",
}
_ARTICLES = {"the", "a", "an"}
_COUNTERS = {"part", "vol", "chapter", "episode", "no"}
_EDITION = re.compile(
    r"(?: (?:(?:in )?(?:imax|3 ?d|4k)(?: experience)?|redux|remastered|uncut|unrated|extended|movie"
    r"|(?:\d+th anniversary|directors|special|extended|final|theatrical|ultimate) (?:cut|edition|version)))+$"
)
_SUBTITLE = re.compile(f"{BEFORE_SUBTITLE}|,? or,? ")
_SHORTEST_PIECE = 4
_MOST_WORDS = 12  # in a piece


@dataclass(frozen=True, slots=True)
class Spelling:
    exact: str  # without case, accents, punctuation or spaces, and with numbers as digits
    loose: str  # also without articles, "and", or the "Part" before a number
    bare: str  # also without an ending such as "3D" or "Director's Cut"
    words: tuple[str, ...]  # of `loose`
    parts: tuple[str, ...]  # the title and subtitle apart, each loose

    @classmethod
    @lru_cache(maxsize=1 << 15)  # a worker meets the same catalogue in every import
    def of(cls, title: str) -> "Spelling":
        words = _words(title)
        kept = _without_stop_words(words)
        parts = _SUBTITLE.split(title)
        loose_parts = (
            tuple("".join(_without_stop_words(_words(part))) for part in parts) if len(parts) > 1 else ()
        )
        bare = _EDITION.sub("", " ".join(in_digits([*kept]))).replace(" ", "")
        return cls("".join(words) or title, "".join(kept) or title, bare or title, kept, loose_parts)

    def abridges(self, other: "Spelling") -> bool:
        """Whether it has several words, and the other has them in that order, perhaps spelt out."""
        rest = iter(other.words)
        return len(self.words) > 1 and all(
            any(long == word or (word.isalpha() and long.startswith(word)) for long in rest)
            for word in self.words
        )

    def pieces(self) -> set[str]:
        """What a service that shortens titles might keep: a title or subtitle, or the first or last words."""
        ends = (
            "".join(words)
            for count in range(1, min(len(self.words), _MOST_WORDS))
            for words in (self.words[:count], self.words[-count:])
        )
        return {piece for piece in ends if len(piece) >= _SHORTEST_PIECE} | set(filter(None, self.parts))


def significant_words(title: str) -> list[str]:
    """Those of `Spelling.words`, with digits even for a title that is only a number."""
    return in_digits([*_without_stop_words(_words(title))])


def _words(title: str) -> list[str]:
    words = fold(_DOLLAR_AS_LETTER.sub("s", title).translate(_SYMBOLS)).split()
    if len(words) > 1:  # a title that is only a number is known by its spelling
        words = [_SAME.get(word, word) for word in in_digits(words)]
    return [
        "1" if word == "i" and place and words[place - 1] in _COUNTERS else word
        for place, word in enumerate(words)
    ]


def _without_stop_words(words: list[str]) -> tuple[str, ...]:
    kept = (
        word
        for word, following in zip(words, [*words[1:], ""], strict=False)
        if word not in _ARTICLES and word != "and" and not (word in _COUNTERS and following.isdigit())
    )
    return tuple(kept) or tuple(words)
