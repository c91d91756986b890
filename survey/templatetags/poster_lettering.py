"""How large a title can be set on a drawn poster. Lengths are in hundredths of the poster's width.

The reader's device chooses the fonts, so letters are taken to be as wide as in DejaVu, the broadest of the
usual ones. The faces, sizes and lengths mirror static/css/poster.css.
"""

import re
from unicodedata import combining, east_asian_width, normalize

# Each face's width against bold letters, and its letter spacing in ems.
FACES = {"serif": (1, -0.015), "caps": (1, 0.06), "sans": (1, -0.04), "italic": (0.92, 0)}
SIZES = (17, 14, 12, 10, 8, 7, 6, 5, 4)
TITLE_WIDTH, TITLE_HEIGHT, LINE_HEIGHT = 84, 33, 1.05

_EMS = {
    letter: ems
    for letters, ems in {
        " .,:;'’ijl": 0.38,
        "!-()/IJft": 0.48,
        "?*crsz": 0.6,
        "aekovxy": 0.68,
        "0123456789bdghnpquFLSTYZ": 0.73,
        "ABCEPRVX": 0.81,
        "&DGHKNOQUw": 0.9,
        "mMW": 1.1,
    }.items()
    for letter in letters
}
_OTHER_SMALL, _OTHER_CAPITAL = 1.0, 1.2


def title_size(title: str, face: str) -> int:
    """The largest size at which the title fits with no word broken, or else the smallest."""
    text = normalize("NFD", title.upper() if face == "caps" else title)
    # A line may end at a space, after a hyphen between letters, or after any Chinese or Japanese character.
    marked = "".join(f"{letter}\n" if east_asian_width(letter) == "W" else letter for letter in text)
    words = re.split(r"\n|(?<= )|(?<=\w-)(?=[^\W\d])", marked)
    widths = [(_width(word.rstrip(" "), face), _width(word, face)) for word in words]
    return next((size for size in SIZES if _fits(widths, size)), SIZES[-1])


def _width(word: str, face: str) -> float:
    scale, spacing = FACES[face]
    return sum(
        _EMS.get(letter, _OTHER_CAPITAL if letter.isupper() else _OTHER_SMALL) * scale + spacing
        for letter in word
        if not combining(letter)
    )


def _fits(widths: list[tuple[float, float]], size: int) -> bool:
    """`widths` has each word's in ems, without and with the space after it."""
    room, lines, used = TITLE_WIDTH / size, 1, 0.0
    for bare, spaced in widths:
        if bare > room:
            return False
        if used + bare > room:
            lines, used = lines + 1, 0
        used += spaced
    return lines * size * LINE_HEIGHT <= TITLE_HEIGHT
