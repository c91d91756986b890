import re

import numpy as np
import pytest

from recommender import registry
from recommender.algorithm import Part, Source
from recommender.dataset import Dataset
from survey.models import Item
from survey.services.catalogue.data_sets import import_dataset
from survey.services.engine.reasons import Explainer, Reason
from survey.templatetags.parts import because, reason_chips, reason_rows


def reasons_for(*values, tag="a"):
    """Films 1 to 4 were given 5, 4, 4 and 1 stars, and count for these values."""
    stars = {1: 5, 2: 4, 3: 4, 4: 1}
    data = Dataset.from_records({film: ["a"] for film in stars} | {5: [tag], 6: []}, {1: stars})
    parts = [Part(Source.RATED_ITEM, value, item=film) for film, value in enumerate(values)]
    return Explainer(data, data.profile(stars)).reasons(4, parts, sum(values))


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


def test_a_liked_film_is_no_because_if_it_is_unlike_the_pick_or_counts_for_little():
    assert because(reasons_for(2, 0, 0, 0, tag="b")) == "Top reason: You gave 1 5★"
    assert because(reasons_for(2, 0.1, 0, 0)) == "Because you liked <b>1</b>"


def test_no_stars_are_predicted_where_the_data_has_none(api):
    import_dataset(Dataset.from_records({1: [], 2: []}, None, [(1, 1, "jazz"), (1, 2, "jazz")]), "tags only")
    first, second = Item.objects.order_by("pk")
    api.put(f"/api/v1/ratings/{first.pk}/", {"stars": 5})
    prediction = api.get(f"/api/v1/items/{second.pk}/prediction/").json()
    assert prediction["stars"] is None and prediction["reasons"]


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


def enriched_reasons(films, others, stars, film):
    data = Dataset.from_records(films, others)
    model, profile = registry.create("enriched").fit(data), data.profile(stars)
    (parts,) = model.explain(profile, np.array([film - 1]))
    return Explainer(data, profile).reasons(film - 1, parts, model.score(profile)[0, film - 1])


def test_a_tag_that_similar_raters_like_is_theirs_even_if_it_is_on_my_lower_rated_films():
    films = {1: ["space"], 2: ["romance"], 3: ["space", "romance"], 4: ["space", "romance"], 5: ["romance"]}
    reason = enriched_reasons(films, {1: {3: 5, 4: 5}}, {1: 5, 2: 1}, 5)[0]
    assert (reason.source, reason.text) == ("learned_tag", "“romance” comes from raters like you")
    assert reason.value > 0 and "learned" in reason_chips([reason])


def test_a_tag_of_only_my_lower_rated_films_gets_no_green_chip_when_it_counts_in_favour():
    films = {1: ["space"], 2: ["romance", *"abcdefgh"], 3: ["romance"], 4: [*"abcdefgh"]}
    reason = enriched_reasons(films, {}, {1: 5, 2: 4, 4: 4}, 3)[0]
    assert reason.value > 0 and reason_chips([reason]) == ""
    assert reason.text == "“romance” is on 1 of your lower-rated films, yet counts for this one"


@pytest.mark.parametrize(("value", "ending"), [(1, "lower, yet counts for this one"), (-1, "lower")])
def test_a_tag_of_mostly_lower_rated_films_says_when_it_counts_in_favour(value, ending):
    stars = {1: 5, 2: 4, 3: 4}
    data = Dataset.from_records({film: ["a"] for film in stars}, {1: stars})
    (reason,) = Explainer(data, data.profile(stars)).reasons(0, [Part(Source.OWN_TAG, value, tag=0)], value)
    assert reason.text == f"“a” is on 1 of your higher-rated films and 2 of your {ending}"


def test_the_largest_parts_and_steering_are_named_and_the_rest_summed():
    data = Dataset.from_records(dict.fromkeys(range(10), ()))
    parts = [Part(Source.STEERING, 0.5), *(Part(Source.RATED_ITEM, -1.0 - n, item=n) for n in range(10))]
    *named, rest = Explainer(data, data.profile({})).reasons(0, parts, -54.5)
    assert [reason.item for reason in named] == [None, *range(3, 10)]
    assert (rest.text, rest.value) == ("3 smaller reasons", -6)


@pytest.mark.parametrize(("value", "word"), [(1, "often"), (-1, "seldom")])
def test_the_words_for_an_era_follow_its_sign(value, word):
    data = Dataset.from_records({1: ["a"]})
    (reason,) = Explainer(data, data.profile({})).reasons(0, [Part(Source.ERA, value)], value)
    assert reason.text == f"How {word} you choose films of its time"
