import pytest

from recommender.exports.matching import Film
from recommender.exports.outcomes import settle
from recommender.exports.rows import Row

FILMS = [
    Film(1, ["Seven", "Se7en"], 1995, 114369, 807),
    Film(2, ["Psycho"], 1960, 54215),
    Film(3, ["Psycho"], 1998, 155975),
    Film(4, ["Scream"], 1996),
    Film(5, ["Emma"], 1996),
    Film(6, ["Emma"], 1996),
    Film(7, ["Star Wars: Episode IV - A New Hope"], 1977),
    Film(8, ["The Godfather: Part II"], 1974),
    Film(9, ["Fast & Furious"], 2009),
]


def row(title, year=0, line=2, stars=4, **more):
    return Row("ratings.csv", line, title, year=year, stars=stars, **more)


def found(*rows):
    return [o.film.id if o.film else [film.id for film in o.candidates] for o in settle(rows, FILMS)]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (row("SE7EN", 1995), 1),
        (row("Seven (a.k.a. Se7en) (1995)"), 1),
        (row("Anything", tmdb=807), 1),
        (row("Anything", imdb=114369, is_film=False), 1),
        (row("Psycho", 1998), 3),
        (row("Psycho", 1961), [2]),
        (row("Star Wars: Episode 4 – A New Hope", 1978), 7),
        (row("Godfather 2, The", 1974), 8),
        (row("Fast and Furious", 2009), 9),
        (row("Scream", 1996, imdb=117571), 4),
        (row("Psycho"), [2, 3]),
        (row("Scream"), [4]),
        (row("Scream", 1998), [4]),
        (row("Screem", 1996), [4]),
        (row("Scream", 1996, imdb=1, is_film=None), [4]),
        (row("Emma", 1996), [5, 6]),
        (row("Star Wars", 1977), [7]),
        (row("Scream", 2022), []),
        (row("Scream 2", 1997), []),
        (row("Scream", 1996, is_film=False), []),
        (row("Seven", 1995, imdb=1), []),
        (row("Seven", 1995, imdb=1, tmdb=807), []),
        (row("Seven", 1995, tmdb=1), []),
    ],
)
def test_a_row_is_matched_offered_or_left(given, expected):
    assert found(given) == [expected]


def test_the_latest_rewatch_wins_unless_there_is_a_current_rating():
    late, early = row("Scream", 1996, time=20), row("Scream", 1996, line=3, time=10)
    assert found(late, early) == [4, []]
    late.fallback = True
    assert found(late, early) == [[], 4]


def test_films_that_the_file_tells_apart_are_not_merged():
    assert found(*(row(FILMS[6].titles[0], year) for year in (1977, 1978))) == [7, [7]]
    assert found(row("Scream", 1996, address="a"), row("Scream", 1996, address="b")) == [[4], [4]]
