"""English numbers in a title's words, as digits."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ROMAN = "ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_CARDINALS = (
    {word: number for number, word in enumerate(_SMALL.split())}
    | {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
    | {"hundred": 100, "thousand": 1000, "million": 10**6}
)
_IRREGULAR = {1: "first", 2: "second", 3: "third", 5: "fifth", 8: "eighth", 9: "ninth", 12: "twelfth"}
_ORDINALS = {
    _IRREGULAR.get(number, f"{word[:-1]}ieth" if word.endswith("y") else f"{word}th"): number
    for word, number in _CARDINALS.items()
}
_VALUES = _CARDINALS | _ORDINALS
ROMANS = {word: str(number) for number, word in enumerate(_ROMAN.split(), 2)}


def spellings(word: str) -> list[str]:
    """Each way to write the same number in one word: "2", "two" and "ii". Any other word gives itself."""
    digits = str(_CARDINALS.get(word, ROMANS.get(word, word)))
    return [digits, *(other for other, value in (_CARDINALS | ROMANS).items() if str(value) == digits)]


def in_digits(words: list[str]) -> list[str]:
    """["twenty", "fifth", "hour", "ii"] as ["25th", "hour", "2"]."""
    spelt: list[str] = []
    number = 0  # that the last of them holds, while more words may add to it
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word == "and" and number >= 100 and _extended(number, _VALUES.get(following, 0)):
            continue
        if word not in _VALUES:
            spelt.append(ROMANS.get(word, word))
            number = 0
            continue
        if longer := _extended(number, _VALUES[word]):
            spelt.pop()
        number = longer or _VALUES[word]
        spelt.append(f"{number}{_ending(number) if word in _ORDINALS else ''}")
        number = 0 if word in _ORDINALS else number
    return spelt


def _extended(number: int, value: int) -> int:
    """The number once this word's value is added to it, or 0 if that starts another: "nineteen eighty"."""
    if value >= 100:
        return number + number % value * (value - 1) if number % value else 0
    has_room = number % 100 == 0 or (value < 10 and number % 10 == 0 and number % 100 >= 20)
    return number + value if number and value and has_room else 0


def _ending(number: int) -> str:
    return "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
