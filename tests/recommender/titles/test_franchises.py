from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.dataset import Dataset
from recommender.titles.franchises import ALONE, find_franchises, spaced

SHARED = ["one", "two", "three"]


def franchises(titles, tags):
    others = {f"Other {chr(97 + number) * 3}": [f"tag {number}"] for number in range(10)}
    data = Dataset.from_records(dict(enumerate([*tags, *others.values()])))
    return find_franchises(replace(data, catalogue=replace(data.catalogue, titles=[*titles, *others])))


@pytest.mark.parametrize(
    "titles",
    [
        ("Star Wars: Episode IV - A New Hope", "Star Wars: The Last Jedi"),
        ("Harry Potter and the Goblet of Fire", "Harry Potter and the Chamber of Secrets"),
        ("Rocky", "Rocky II"),
        ("Alien", "Aliens"),
        ("Alien", "Alien³ (a.k.a. Alien 3)"),
        ("Lord of the Rings: The Two Towers, The", "The Lord of the Rings: The Return of the King"),
        ("Matrix, The", "Matrix Reloaded, The"),
        ("The Bourne Identity", "The Bourne Supremacy"),
    ],
)
def test_related_titles_with_shared_tags_are_one_franchise(titles):
    first, second, *others = franchises(titles, [SHARED, SHARED])
    assert first == second != ALONE
    assert set(others) == {ALONE}


@pytest.mark.parametrize(
    ("titles", "tags"),
    [
        (("Alien", "Alien Nation"), (SHARED, ["police"])),
        (("Love", "Love Actually"), (["romance"], ["romance"])),
        (("Heat", "Ronin"), (SHARED, SHARED)),
        (("?", "!"), (SHARED, SHARED)),
    ],
)
def test_neither_titles_nor_tags_suffice_alone(titles, tags):
    assert set(franchises(titles, tags)) == {ALONE}


@given(st.lists(st.integers(ALONE, 3), max_size=60), st.integers(1, 40))
def test_spacing_fills_the_list_and_keeps_the_rule_when_it_says_so(groups, count):
    order, kept = spaced(groups, count)
    assert len(set(order)) == len(order) == min(count, len(groups))
    for group in range(4):
        own = [index for index in order if groups[index] == group]
        assert own == sorted(own)
        places = [order.index(index) for index in own]
        assert not kept or all(third - first >= 10 for first, third in zip(places, places[2:], strict=False))
