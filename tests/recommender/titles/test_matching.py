import pytest

from recommender.readers.personal.outcomes import settle
from recommender.readers.personal.rows import Row
from recommender.titles.matching import Film
from recommender.titles.numerals import in_digits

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
    Film(10, ["Gone in 60 Seconds"], 2000),
    Film(11, ["I Heart Huckabees"], 2004),
    Film(12, ["Saw VII 3D - The Final Chapter"], 2010),
    Film(13, ["Mulholland Drive"], 2001),
    Film(14, ["The Secret of My Success"], 1987),
    Film(15, ["Up"], 2009),
    Film(16, ["Love Potion #9"], 1992),
    Film(17, ["10"], 1979),
]


def row(title, year=0, line=2, stars=4, **more):
    return Row("ratings.csv", line, title, year=year, stars=stars, **more)


def found(*rows):
    return [o.film.id if o.film else [film.id for film in o.candidates or ()] for o in settle(rows, FILMS)]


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
        (row("Gone in Sixty Seconds", 2000), 10),
        (row("I ♥ Huckabees", 2004), 11),
        (row("The Secret of My Succe$s", 1987), 14),
        (row("Love Potion No. 9", 1992), 16),
        (row("Saw 3D", 2010), [12]),
        (row("Mulholland Dr.", 2001), [13]),
        (row("Up in 3-D", 2009), [15]),
        (row("Up: The Director's Cut", 2009), [15]),
        (row("Ten", 1979), [17]),
        (row("Saw VI", 2009), []),
        (row("Up in the Air", 2009), []),
        (row("Sieben", 1996, tmdb=807), 1),
        (row("Some Series", 2012, tmdb=807), [1]),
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


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("twenty eight days", "28 days"),
        ("one hundred and one dalmatians", "101 dalmatians"),
        ("twenty thousand leagues", "20000 leagues"),
        ("two thousand three hundred", "2300"),
        ("nineteen eighty four", "19 84"),
        ("one two three", "1 2 3"),
        ("twenty first and twelfth of xiv", "21st and 12th of 14"),
        ("a hundred and thirtieth two", "a 130th 2"),
        ("hundred and counting", "100 and counting"),
    ],
)
def test_numbers_become_digits(words, digits):
    assert in_digits(words.split()) == digits.split()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (row("Scream", 2022), "new"),
        (row("Scream", 1999), "new"),
        (row("Mulholland Dr.", 2001), "new"),
        (row("Psycho", 1961), 2),
        (row("Star Wars", 1977), 7),
        (row("Psycho"), None),
        (row("Emma", 1996), None),
        (row("Some Series", 2012, is_film=False, if_absent="a show"), None),
        (row("Some Anime", 2012, is_film=None, if_absent="it may not be a film"), None),
        (row("", tmdb=5, untitled=True), None),
    ],
)
def test_what_a_row_takes_when_nobody_decides(given, expected):
    (outcome,) = settle([given], FILMS)
    assert ("new" if outcome.is_new else outcome.likeliest and outcome.likeliest.id) == expected
