import pytest

from recommender.shelf_notes import is_shelf_note

NOTES = (
    "own|need to own|dvd|erlend's dvds|blu-ray|(s)vcd|clv|on computer|in netflix queue|library on hold|"
    "watched 2006|seen more than once|to see|sven's to see list|must-see|can't remember|my movies|dani2006|"
    "imdb top 250|afi 100 (laughs)|toplist08|best of 2005|5 stars|3.5 stars|8/10|"
    "favorites|great movie|overrated"
)
DESCRIPTIONS = (
    "hard to watch|direct-to-dvd|netflix original|clive owen|avi arad|saw|i see dead people|star wars|9/11|"
    "2001-like|1980s|007|70mm|women's lib|schindler's list|good versus evil|great soundtrack|best picture|"
    "oscar (best actor)|rent control|time|80s favourite|top gun|pg-13|world war i|東京|?"
)


@pytest.mark.parametrize(
    ("tags", "expected"), [(NOTES, True), (DESCRIPTIONS, False)], ids=["notes", "others"]
)
def test_notes_are_told_from_descriptions(tags, expected):
    assert [tag for tag in tags.split("|") if is_shelf_note(tag) != expected] == []


def test_the_starter_has_none(starter_part):
    assert list(filter(is_shelf_note, starter_part.catalogue.tags)) == []
