import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.titles.duplicates import Film, Likeness, duplicate_films, synonyms


@pytest.mark.parametrize(
    ("one", "other", "why"),
    [
        (Film(["Léon"], 1994, 1, 7), Film(["The Professional"], 1994, 2, 7), Likeness.SAME_ID),
        (Film(["Rocky II"], 1979, 1), Film(["rocky 2"], 1979), Likeness.SAME_TITLE),
        (Film(["Seven", "Se7en"], 1995), Film(["Se7en"], 1995), Likeness.OTHER_TITLE),
        (Film(["The Matrix"], 1999), Film(["Matrix"], 2000), Likeness.NEAR_YEAR),
        (Film(["Heat"]), Film(["Heat"], 1995), Likeness.NEAR_YEAR),
        (Film(["Casablanca"], 1942), Film(["Casablanka"], 1942), Likeness.NEAR_TITLE),
        (Film(["Emma"], 1996, 1), Film(["Emma"], 1996, 2), Likeness.IDS_DIFFER),
        (Film(["Psycho"], 1960), Film(["Psycho"], 1998), None),
        (Film(["Nymphomaniac: Volume I"], 2013), Film(["Nymphomaniac: Volume II"], 2013), None),
        (Film(["Scary Movie"], 2000), Film(["Scary Movie 2"], 2000), None),
        (Film(["Predator"], 1987), Film(["Predators"], 1987), None),
        (Film(["Heat"], 1995, 1), Film(["Heat"], 1996, 2), None),
    ],
)
def test_duplicates_are_found_but_not_remakes_or_sequels(one, other, why):
    assert duplicate_films([one, other]) == ([] if why is None else [(why, 0, 1)])


@pytest.mark.parametrize(
    "group",
    ["sci-fi|scifi|sci fi", "zombie|zombies", "spy|spies", "witch|witches", "café|cafe", "dystopia|distopia"],
)
def test_synonyms_are_grouped(group):
    assert synonyms([*group.split("|"), "other"]) == [group.split("|")]


def test_different_words_stay_apart():
    tags = [
        "c",
        "c++",
        "c#",
        "new",
        "news",
        "1.5",
        "15",
        "war",
        "car",
        "19th century",
        "18th century",
        "moral",
        "amoral",
        "-",
        ".",
    ]
    assert synonyms(tags) == []


@given(st.lists(st.text("ab s-é1", min_size=1, max_size=10), unique=True))
def test_groups_hold_only_distinct_given_tags(tags):
    for group in synonyms(tags):
        assert len(set(group) & set(tags)) == len(group) > 1
