import re

import pytest

from recommender.algorithm import Part, Source
from recommender.dataset import Dataset
from survey.services.reasons import Narrator, Reason
from survey.templatetags.parts import because, reason_chips, reason_rows


def reasons_for(*values):
    """Films 1 to 4 were given 5, 4, 4 and 1 stars, and count for these values."""
    stars = {1: 5, 2: 4, 3: 4, 4: 1}
    data = Dataset.from_records({film: ["a"] for film in stars}, {1: stars})
    parts = [Part(Source.RATED_ITEM, value, item=film) for film, value in enumerate(values)]
    return Narrator(data, data.profile(stars)).reasons(parts, sum(values))


@pytest.mark.parametrize(
    ("values", "line"),
    [
        ((1, 3, 2, 9), "Because you liked <b>2</b> and <b>3</b>"),
        ((-5, 1, 0, 9), "Because you liked <b>2</b>"),
        ((-5, 0, 0, 1), "Top reason: You gave 4 only 1★, but even that points to this film"),
        ((-5, 0, 0, -1), ""),
    ],
)
def test_only_liked_films_that_count_in_favour_are_a_because(values, line):
    assert because(reasons_for(*values)) == line


def test_a_loved_film_that_counts_against_says_so():
    assert [reason.text for reason in reasons_for(-2, 1)] == [
        "You gave 2 4★",
        "You gave 1 5★, which points more to other films than to this one",
    ]


def test_bars_diverge_in_proportion():
    assert re.findall(r"M0 0h(-?\d+)", reason_rows(reasons_for(-2, 1))) == ["25", "-50"]


def test_titles_and_tags_stay_text():
    reasons = [Reason("tag", 1, "", tag="<a&b>"), Reason("rated_item", 1, "", liked="<i>{x}")]
    assert because(reasons) == "Because you liked <b>&lt;i&gt;{x}</b>"
    assert reason_chips(reasons).endswith('?name=%3Ca%26b%3E">&lt;a&amp;b&gt;</a>')
