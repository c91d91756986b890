import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.titles.names import Fit, NameIndex, fit


@pytest.mark.parametrize(
    ("typed", "name", "expected"),
    [
        ("tarkovsky", "andrei tarkovsky", Fit.LAST_NAME),
        ("tarkovsky andrei", "andrei tarkovsky", Fit.LAST_NAME),
        ("andrei", "andrei tarkovsky", Fit.WHOLE_WORDS),
        ("andrei t", "andrei tarkovsky", Fit.BEGINNINGS),
        ("j jones", "jones james", Fit.BEGINNINGS),
        ("deniro", "robert de niro", Fit.LAST_NAME),
        ("di capri", "leonardo dicaprio", Fit.BEGINNINGS),
        ("kovsky", "andrei tarkovsky", Fit.NONE),
        ("toma", "tom arnold", Fit.NONE),
        ("new new", "paul newman", Fit.NONE),
    ],
)
def test_how_a_name_fits(typed, name, expected):
    assert fit(typed, name) == expected


def test_too_few_letters_or_a_title_name_nobody():
    index = NameIndex(["theo tan", "yasujiro ozu", "黒澤 明", "li na"])
    assert not any(index.search(typed) for typed in ("", "ta", "yas", "the", "the t"))
    assert [list(index.search(typed)) for typed in ("ozu", "黒澤", "li na")] == [
        [name] for name in index.names[1:]
    ]


NAMES = st.lists(st.text("ab", min_size=4, max_size=6), min_size=1, max_size=3).map(" ".join)


@given(st.lists(NAMES, min_size=1, max_size=8), st.data())
def test_the_index_finds_every_name_that_fits_in_any_order_and_cut_short(names, data):
    words = data.draw(st.permutations(names[0].split()))
    typed = " ".join(word[: data.draw(st.integers(4, 6))] for word in words)
    found = NameIndex(names).search(typed)
    assert names[0] in found
    assert found == {name: fit(typed, name) for name in names if fit(typed, name)}
