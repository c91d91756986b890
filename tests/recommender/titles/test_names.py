import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.titles.names import Fit, fit, stem_of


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
    assert [stem_of(typed) for typed in ("", "ta", "the", "the t", "ozu", "黒澤")] == [
        *[""] * 4,
        "ozu",
        "黒澤",
    ]


@given(st.lists(st.text("ab", min_size=1, max_size=6), min_size=1, max_size=4), st.data())
def test_a_name_typed_in_any_order_and_cut_short_fits_and_holds_the_stem(words, data):
    typed = " ".join(word[: data.draw(st.integers(1, 6))] for word in data.draw(st.permutations(words)))
    assert fit(typed, " ".join(words))
    assert stem_of(typed) in "".join(words)
