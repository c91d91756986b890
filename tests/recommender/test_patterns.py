from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender import patterns
from recommender.maths.sparse import incidence
from recommender.patterns import EnrichingPattern, Pattern, Patterns, enriching, mine
from tests.recommender.algorithms import literal

films = st.lists(st.sets(st.integers(0, 6)), max_size=14)


def whole_class(tag_sets):
    rows = [row for row, tags in enumerate(tag_sets) for _ in tags]
    columns = [tag for tags in tag_sets for tag in tags]
    return incidence(rows, columns, (len(tag_sets), 600)), np.arange(len(tag_sets))


def closed_patterns(tag_sets, min_support):
    frequent = literal.patterns(tag_sets, min_support)
    closed = [
        Pattern(tuple(sorted(tags)), count)
        for tags, count in frequent.items()
        if not any(tags < longer and count == same for longer, same in frequent.items())
    ]
    return sorted(closed, key=lambda pattern: (-pattern.count, -len(pattern.tags), pattern.tags))


@settings(max_examples=100)
@given(films, literal.supports)
def test_lists_every_closed_pattern_by_falling_support(tag_sets, min_support):
    expected = Patterns(closed_patterns(tag_sets, min_support), cut=False, films=len(tag_sets))
    assert mine(*whole_class(tag_sets), min_support) == expected


@settings(max_examples=100)
@given(films, st.integers(1, 5), st.integers(5, 20), st.integers(1, 30))
def test_a_bounded_list_is_true_and_says_exactly_when_it_is_cut(tag_sets, groups, itemsets, most):
    with patch.multiple(patterns, MAX_GROUPS=groups, MAX_ITEMSETS=itemsets, MAX_PATTERNS=most):
        mined = mine(*whole_class(tag_sets), 0.2)
    complete = closed_patterns(tag_sets, 0.2)
    assert set(mined.patterns) <= set(complete)
    assert mined.cut == (mined.patterns != complete)


def test_a_film_with_500_tags_is_one_pattern():
    assert mine(*whole_class([range(500)]), 0.2) == Patterns([Pattern(tuple(range(500)), 1)], False, 1)


def test_densely_tagged_films_give_a_cut_list_with_true_counts():
    table = np.random.default_rng(0).random((30, 500)) < 0.7
    mined = mine(*whole_class([np.flatnonzero(row) for row in table]), 0.2)
    assert mined.cut
    assert len(mined.patterns) == patterns.MAX_PATTERNS
    assert all(table[:, pattern.tags].all(axis=1).sum() == pattern.count for pattern in mined.patterns)


@given(films, st.lists(films, max_size=3), literal.supports)
def test_enriching_patterns_pass_the_definition_once_each(own, others, min_support):
    own_patterns = literal.patterns(own, min_support)
    own_tags = set().union(*own_patterns)
    theirs = [closed_patterns(other, min_support) for other in others]
    expected = {}
    for neighbour, listed in enumerate(theirs):
        for pattern in listed:
            if literal.enriches(frozenset(pattern.tags), own_patterns):
                new_tags = tuple(sorted(set(pattern.tags) - own_tags))
                expected.setdefault(pattern.tags, EnrichingPattern(pattern, neighbour, new_tags))
    assert enriching(*whole_class(own), min_support, theirs) == list(expected.values())


def test_a_new_combination_of_own_tags_enriches_without_new_tags():
    together = Pattern((1, 2), 3)
    assert enriching(*whole_class([{1}, {2}]), 0.2, [[together]]) == [EnrichingPattern(together, 0, ())]
