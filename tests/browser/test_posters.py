import re

import pytest

from recommender.readers import read_dataset
from survey.models import Item
from survey.templatetags.posters import poster
from tests.browser.conftest import GEOMETRY

AWKWARD = [
    "Mommy",
    "WWW MMM WWW",
    "Броненосец Потёмкин",
    "千と千尋の神隠し",
    "Supercalifragilisticexpialidocious",
]


@pytest.fixture
def spoilt(browser, settings):
    """What goes wrong with these films' posters, at the narrowest and widest that pages show."""
    page = browser.new_page()

    def spoilt(films, more_css=""):
        cards = "".join(poster(Item(title=title, year=int(year))) for title, year in films)
        page.set_content(re.sub("<svg.*?</svg>", "", cards))
        for name in ("values", "base", "poster"):
            page.add_style_tag(path=settings.ASSETS / "static" / "css" / f"{name}.css")
        page.add_script_tag(path=GEOMETRY)
        faults = []
        for width in (40, 304):
            page.add_style_tag(content=f".poster {{ width: {width}px }} {more_css}")
            faults += page.evaluate("spoiltTitles()")
        return faults

    yield spoilt
    page.close()


def test_no_title_is_broken_or_overflows(spoilt, settings):
    starter = read_dataset(settings.STARTER_CATALOGUE).catalogue
    in_every_face = [(title, year) for title in AWKWARD for year in range(1990, 2010)]
    assert spoilt([*zip(starter.titles, starter.years, strict=True), *in_every_face]) == []


def test_the_measure_notices_a_broken_word(spoilt):
    too_large = ".poster b { font-size: 30cqw; overflow-wrap: anywhere }"
    assert "Memento breaks a word" in spoilt([("Memento", 2000)], too_large)[0]
