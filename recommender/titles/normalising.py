"""Titles as catalogues write them ("Matrix, The (1999)") and as people read and search them."""

import re
import unicodedata

BEFORE_SUBTITLE = ": | [-–—] "
_YEAR = re.compile(r"\(((?:18|19|20)\d\d)(?: ?[-–] ?(?:\d{4})?)?\)$")
_LAST_BRACKET = re.compile(r"(?<! [Oo]r) \(((?:[^()]|\([^()]*\))+)\)$")
_ALSO_KNOWN_AS = re.compile(r"^(?:a\.k\.a\.?|aka) ", re.IGNORECASE)
_PART_OF_TITLE = re.compile(r"(?:part|vol\.?|volume) \w+|\W*|\d{1,2}", re.IGNORECASE)

# "I" and "Die" are English words too, so they are articles only in an original title, which is in brackets.
_ARTICLES = "The|A|An|Le|La|Les|L['’]|Un|Une|Il|Lo|Gli|Una|El|Los|Las|Der|Das|Ein|Eine|Het|Det"
_ENDS_IN_ARTICLE = re.compile(rf"(.+?), ({_ARTICLES})(: .+| - .+| \(.+)?")
_ORIGINAL_ENDS_IN_ARTICLE = re.compile(rf"(.+?), ({_ARTICLES}|I|Die|De|Den|En|Ett|O|Os|As)(: .+| - .+)?")

# Letters that Unicode does not decompose, and marks that join rather than separate words.
_PLAIN = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
    | dict.fromkeys("'’‘`ʼ", "")
)
_ASCII_WORD = re.compile("[a-z0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def split_year(text: str) -> tuple[str, int]:
    """("Heat", 1995) from "Heat (1995)". The year is 0 when there is none, and the first of a range."""
    text = text.strip()
    found = _YEAR.search(text)
    if not found or not found.start():
        return text, 0
    return text[: found.start()].rstrip(), int(found[1])


def display_titles(source_title: str) -> tuple[str, list[str]]:
    """The title to show and the film's other titles, from a catalogue's title without its year."""
    title = " ".join(source_title.split())
    others: list[str] = []
    while (bracket := _LAST_BRACKET.search(title)) and not _PART_OF_TITLE.fullmatch(bracket[1]):
        other = _ALSO_KNOWN_AS.sub("", bracket[1].strip())
        others.insert(0, _article_first(other, _ORIGINAL_ENDS_IN_ARTICLE))
        title = title[: bracket.start()]
    return _article_first(title, _ENDS_IN_ARTICLE), others


def _article_first(title: str, pattern: re.Pattern[str]) -> str:
    found = pattern.fullmatch(title)
    if not found:
        return title
    name, article, subtitle = found.groups("")
    if name.startswith(f"{article},"):  # a repeated word, as in "Die, Mommie, Die"
        return title
    return f"{article}{' ' if article[-1].isalpha() else ''}{name}{subtitle}"


def imdb_code(number: int) -> str:
    """An id as IMDb writes it: "tt0133093"."""
    return f"tt{number:07d}"


def without_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def fold(text: str) -> str:
    """Text for searching: lower case, no accents, and single spaces in place of punctuation."""
    if text.isascii():  # nearly every title: be quick
        return " ".join(_ASCII_WORD.findall(text.lower().translate(_PLAIN)))
    letters = without_accents(text).casefold().translate(_PLAIN)
    # Other marks stay: they are the vowels of Indic scripts and the voicing of kana.
    words = "".join(letter if unicodedata.category(letter)[0] in "LNM" else " " for letter in letters)
    return unicodedata.normalize("NFC", " ".join(words.split()))


def sort_key(title: str) -> str:
    """Where a display title stands in an alphabetical list: "The Matrix" is under M."""
    return fold(re.sub(r"^\W*(?:the|an?) +(?=\S)", "", title, flags=re.IGNORECASE))
