from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from survey.models import Item
from survey.templatetags import posters


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1, max_size=500))
def test_any_title_gives_a_well_formed_card(title):
    card = ElementTree.fromstring(posters.poster(Item(title=title, year=1999)))
    assert title.startswith(card.find("b").text.removesuffix("…"))
    assert len(card.find("svg")) > 2
    assert not card.findall(".//*[@style]")


def test_a_card_depends_on_the_title_and_year_alone():
    first = posters.poster(Item(pk=1, title="Solaris", year=1972))
    posters._poster.cache_clear()
    assert posters.poster(Item(pk=2, title="Solaris", year=1972)) == first
    remake = posters.poster(Item(title="Solaris", year=2002))
    assert remake.replace("2002", "1972") != first


def test_longer_titles_and_words_are_set_smaller():
    sizes = [posters.title_size(title, "serif") for title in ("Up", "Koyaanisqatsi", "Far Away " * 8)]
    assert sizes[0] > sizes[1] > sizes[2]
