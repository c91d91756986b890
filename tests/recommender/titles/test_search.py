import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.titles.normalising import fold
from recommender.titles.search import TitleIndex

FILMS = [
    ("The Matrix Reloaded", 2003),
    ("The Matrix", 1999),
    ("The Godfather: Part II", 1974),
    ("The Godfather", 1972),
    ("Amélie\nLe Fabuleux Destin d'Amélie Poulain", 2001),
    ("Seven", 1995),
    ("Wall Street Exposed", 1987),
    ("WALL·E", 2008),
    ("Spider-Man 2", 2004),
    ("Spider-Man", 2002),
    ("Heat", 1986),
    ("Heat", 1995),
    ("Beat", 2000),
    ("Ocean's Eleven", 2001),
    ("Fast & Furious", 2009),
    ("2001: A Space Odyssey", 1968),
    ("The Shawshank Redemption", 1994),
    ("E.T. the Extra-Terrestrial", 1982),
    ("千と千尋の神隠し", 0),
]


def index_of(films):
    return TitleIndex(["\n".join(map(fold, title.split("\n"))) for title, _ in films], [y for _, y in films])


def found(query):
    films, relevance = index_of(FILMS).search(query)
    return [FILMS[film] for film in films[(-relevance).argsort(kind="stable")]]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        *[
            (query, "The Matrix")
            for query in ("the matirx", "teh matrix", "MATRIX", "Matrix, The", "a matrix")
        ],
        *[(query, "Spider-Man") for query in ("spiderman", "the spiderman", "spidermn", "man spider")],
        *[(query, "WALL·E") for query in ("wall e", "walle", "Wall-E")],
        *[(query, "Amélie") for query in ("amelie", "fabuleux destin")],
        ("godfater", "The Godfather"),
        ("godfather 2", "The Godfather: Part II"),
        ("se7en", "Seven"),
        ("oceans 11", "Ocean's Eleven"),
        ("fast and furious", "Fast & Furious"),
        ("shawshenk redem", "The Shawshank Redemption"),
        ("2001", "2001: A Space Odyssey"),
        ("et", "E.T. the Extra-Terrestrial"),
        ("神隠し", "千と千尋の神隠し"),
    ],
)
def test_the_film_meant_comes_first(query, title):
    assert found(query)[0][0].split("\n")[0] == title


def test_a_year_picks_among_namesakes():
    assert found("heat 1995") == [("Heat", 1995)]


def test_typos_do_not_widen_a_search_that_found_its_title():
    assert {title for title, _ in found("heat")} == {"Heat"}
    assert {title for title, _ in found("meat")} == {"Heat", "Beat"}
    assert found("zzzzz") == []


@given(st.lists(st.text("abthe 1é-", min_size=1, max_size=12).filter(fold), min_size=1, max_size=8))
def test_nothing_outranks_the_exact_title(titles):
    films, relevance = index_of([(title, 0) for title in titles]).search(titles[0])
    assert films[0] == 0
    assert relevance[0] == relevance.max()


@given(st.text(max_size=40))
def test_any_text_gives_each_film_once_at_most(query):
    films, relevance = index_of([*FILMS, ("", 0)]).search(query)
    assert len(set(films)) == len(films) == len(relevance)
    assert not len(index_of([]).search(query)[0])
