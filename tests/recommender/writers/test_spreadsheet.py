import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.writers.spreadsheet import escape_formula, unescape_formula


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\rx", "  =1", "=1", "'=1"])
def test_formulas_become_text(text):
    assert escape_formula(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "Heat", "'71", "-3", "+0.5", "a=b", "'Salem's Lot"])
def test_other_text_is_left_alone_both_ways(text):
    assert escape_formula(text) == unescape_formula(text) == text


@given(st.lists(st.text("'=+-@\t\r 1.a", max_size=6), min_size=20))
def test_unescaping_gives_back_the_text(texts):
    assert [unescape_formula(escape_formula(text)) for text in texts] == texts
