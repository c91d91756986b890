import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.errors import InputError
from recommender.readers.personal import read_export
from recommender.readers.personal.rating_column import Answers, Question
from recommender.readers.personal.rows import MAX_BYTES, MAX_ROWS


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("exports") / "upload"

    def read(content, **answers):
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, text in content.items():
                    archive.writestr(name, text)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_export(path, "mine", Answers(**answers)).rows

    return read


def day(row):
    return datetime.fromtimestamp(row.time, UTC).date().isoformat() if row.time else None


@pytest.mark.parametrize(
    ("name", "service", "first_day"),
    [
        ("imdb-2017.csv", "IMDb", "2015-11-01"),
        ("imdb-2018-windows.csv", "IMDb", "2019-03-16"),
        ("letterboxd.csv", "Letterboxd", "2025-03-01"),
        ("movielens.csv", "MovieLens", None),
        ("trakt.json", "Trakt", "2025-02-01"),
    ],
)
def test_each_service_is_recognised_and_its_dates_are_kept(examples, name, service, first_day):
    export = read_export(examples / "exports" / name)
    assert (export.service, day(export.rows[0]), export.rows[0].note) == (service, first_day, "")


@pytest.mark.parametrize("date", ["01/03/2025", "soon", "45123", "2999-01-01", "2024-02-30"])
def test_a_doubtful_date_is_noted_and_the_rating_is_kept(read, date):
    (row,) = read(f"Title,Rating,Date\nHeat,4,{date}\n")
    assert (row.stars, row.time, row.fault) == (4, 0, "")
    assert date in row.note


@pytest.mark.parametrize(
    ("column", "cell", "stars"),
    [
        ("Your Rating", "3", 1.5),
        ("Rating10", "3", 1.5),
        ("Rating", "3", 3),
        ("Rating", "４．５", 4.5),
        ("Rating", "4.5E+00", 4.5),
        ("Rating", "7/10", 3.5),
        ("Stars", "★★½", 2.5),
    ],
)
def test_the_scale_is_the_stated_one_whatever_the_values(read, column, cell, stars):
    assert read(f"Const,{column}\ntt0113277,{cell}\n")[0].stars == stars


def test_a_bad_row_costs_only_itself(read):
    rows = read(
        'My ratings\n\nTitle,Year,Rating\n"Open,1999,4\nA, B,1999,4\nC,1999,19\n,,\n,1999,3\n"D\nE",1999,2\n'
    )
    assert [row.line for row in rows] == [4, 5, 6, 8, 9]
    for row, words in zip(rows, ["quote", "4 cells", "off the scale", "no title"], strict=False):
        assert words in row.fault
    assert (rows[-1].title, rows[-1].stars, rows[-1].fault) == ("D E", 2, "")


def test_an_export_in_several_parts_is_read_whole(read):
    header = "tmdbID,imdbID,Title,Year,Rating\r\n"
    rows = read({"letterboxd.csv": f"{header}949,,Heat,1995,4", "letterboxd-2.csv": f"{header},tt07,B,,0.5"})
    assert [(row.tmdb, row.imdb, row.stars) for row in rows] == [(949, 0, 4), (0, 7, 0.5)]


def test_an_episode_has_neither_its_shows_id_nor_a_tmdb_id(read):
    (row,) = read(
        '[{"rating": 8, "type": "episode", "episode": {"title": "Pilot", "ids": {"tmdb": 949}}, '
        '"show": {"ids": {"imdb": "tt1"}}}]'
    )
    assert (row.imdb, row.tmdb, row.is_film, row.if_absent) == (0, 0, False, "an episode")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: "", "is empty"),
        (lambda: "Title,Year\nHeat,1995\n", "no column of ratings"),
        (lambda: "Title,Rating\n", "lists no ratings"),
        (lambda: "Title,Rating\nA,8\nB,3\nC,9\n", "above 5, up to 9. What are they out of"),
        (lambda: "Title,Rating\n" + "A,1\n" * (MAX_ROWS + 1), "50,000 rows"),
        (lambda: b" " * (MAX_BYTES + 1), "20 MB"),
        (lambda: {"ratings.csv": b" " * (MAX_BYTES + 1)}, "Unpacked, mine is larger"),
        (lambda: {"deleted/diary.csv": "Name,Rating\nA,1\n"}, "holds no ratings.csv"),
        (lambda: {"xl/workbook.xml": ""}, "Save it as CSV"),
        (lambda: b"PK\3\4cut short", "^mine is damaged"),
        (lambda: "," * 19_000_000, "more than 200 columns"),
        (lambda: "Title,Rating\n" + "," * 19_000_000, "line 2: the line is longer"),
        (lambda: "Title,Rating\n" + ",,,\n" * 4_000_000, "50,000 rows"),
        (lambda: "Title,Rating\n" + 'a","b\n' * 40_000, "not closed, as in many"),
        (lambda: "Title,Rating\nAmélie,4\n".encode() + b"Caf\xe9,3\n", "line 3: .* not UTF-8"),
        (lambda: "Title,Rating\nБрат,4\n".encode("cp1251"), "line 2: .* not UTF-8"),
        (lambda: "Const,Title,IMDb Rating,Runtime (mins)\ntt1,Heat,8.3,95\n", "no column of ratings"),
        (lambda: "User,Title,Rating\nann,Heat,4\nbob,Heat,2\n", "several people"),
        (lambda: "[" * 100_000, "nested too deeply"),
        (lambda: '[{"rating": ', "not complete JSON"),
    ],
)
def test_a_refusal_names_its_cause(read, content, words):
    with pytest.raises(InputError, match=words):
        read(content())


@pytest.mark.parametrize(
    ("sheet", "stars"),
    [
        ("Title,Rating,My rating\nA,8.1,4", [4]),
        ("IMDb Rating,Movie name,Rating (out of 10)\n8.1,A,4\n7,B,7.5", [2, 4]),
        ("Title,Score/100\nA,84\nB,3", [4, 0.5]),
        ("Title,Score\nA,80%\nB,3/4\nC,3½ stars\nD,***", [4, 4, 3.5, 3]),
        ("Title,Rating,Rating10\nA,4,\nB,,3", [4, 1.5]),
        ("Title,Rating,Stars\nA,PG-13,2", [2]),
        ("Title,Rating\nA,3.5\nB,7\nC,4", [3.5, 0, 4]),
        ("Movies,,\n,,\nMovie,Year,Stars\nA,1999,2", [2]),
        ("type,title,trakt_rating,trakt_id,rating\nmovie,A,8.2,1,3", [1.5]),
        ("Rating,IMDB,Title,SIMKL_ID\n4,tt1,A,1\n0,tt2,B,2", [2, 0]),
    ],
)
def test_a_sheet_that_settles_its_ratings_is_read_unasked(read, sheet, stars):
    assert [row.stars for row in read(sheet)] == stars


@pytest.mark.parametrize(
    ("sheet", "about", "offered", "answers", "stars"),
    [
        ("Title,Rating\nA,4\nB,9\nC,5", "scale", ["Rating"], {"scale": 10}, [2, 4.5, 2.5]),
        ("Title,Rating\nA,4\nB,7/10", "scale", ["Rating"], {"scale": 10}, [2, 3.5]),
        ("Title,Score\nA,4", "scale", ["Score"], {"scale": 20}, [1]),
        ("Title,Rating10\nA,40\nB,75\nC,8", "scale", ["Rating10"], {"scale": 100}, [2, 4, 0.5]),
        ("Score,Film Name,Mini Review\n0,A,\n4,B,", "scale", ["Score"], {"scale": 4}, [0.5, 5]),
        ("Title,Rating,Stars\nA,4,2", "column", ["Rating", "Stars"], {"column": "stars"}, [2]),
        ("Title,Rated,Ann\nA,PG-13,2", "column", ["Ann"], {"column": "Ann", "scale": 4}, [2.5]),
        ("Title,Rating,Rating10\nA,3.9,2", "column", ["Rating", "Rating10"], {"column": "Rating10"}, [1]),
        (
            "Title,Rating,Ann\nA,3.91,2\nB,4.2,5",
            "column",
            ["Rating", "Ann"],
            {"column": "Ann", "scale": 5},
            [2, 5],
        ),
        ("Title,Rating\nA,3.75\nB,4.2", "column", ["Rating"], {"column": "Rating"}, [4, 4]),
        ("Titel;Jahr;Bewertung\nA;1999;6", "column", ["Bewertung"], {"column": "Bewertung", "scale": 6}, [5]),
    ],
)
def test_what_a_sheet_leaves_open_is_asked(read, sheet, about, offered, answers, stars):
    with pytest.raises(Question) as question:
        read(sheet)
    assert (question.value.about, list(question.value.examples)) == (about, offered)
    assert [row.stars for row in read(sheet, **answers)] == stars


@pytest.mark.parametrize("answers", [{"scale": 5}, {"column": "Mine"}])
def test_an_answer_that_the_sheet_contradicts_is_asked_again(read, answers):
    with pytest.raises(Question):
        read("Title,Score\nA,8\nB,3\nC,9", **answers)


@pytest.mark.parametrize(
    ("column", "cell", "is_film", "tmdb"),
    [
        ("Type", "movie", True, 105),
        ("Type", "TV Movie", True, 105),
        ("Type", "Drama", True, 105),
        ("Type", "tv", False, 0),
        ("Media type", "tv show", False, 0),
        ("Type", "anime", None, 0),
        ("Episode Number", "3", False, 0),
        ("URL", "https://www.criticker.com/tv/A/", False, 0),
    ],
)
def test_only_a_film_has_a_tmdb_id(read, column, cell, is_film, tmdb):
    (row,) = read(f"Title,TMDB,Rating,{column}\nA,105,4,{cell}")
    assert (row.is_film, row.tmdb) == (is_film, tmdb)


def test_columns_are_known_by_what_they_hold_too(read):
    (row,) = read("Name,Released,IMDb,Seen,Added,Stars\nHeat,15 Dec 1995,8.3,yes,2020-01-02,4")
    assert (row.year, row.imdb, day(row), row.note) == (1995, 0, "2020-01-02", "")


def test_a_review_of_any_length_is_one_cell(read):
    review = 'She said ""no"", twice.\n\n' + "And so, on, and on.\n" * 20_000
    rows = read(f'Title,Review,Rating\nHeat,"{review}",4\nCasino,,3\n')
    assert [(row.title, row.stars) for row in rows] == [("Heat", 4), ("Casino", 3)]


def test_two_stray_quotes_do_not_swallow_the_rows_between(read):
    rows = read('Title,Rating\n"A,4\nB,3\nC 12",2\n')
    assert [(row.line, row.fault) for row in rows] == [(2, "a double quote is not closed"), (3, ""), (4, "")]


@given(st.lists(st.text('ab0179,;"/ :-.½★', max_size=30), max_size=8))
def test_no_rows_can_sink_a_good_one_before_them(read, lines):
    rows = read("Name,Year,Letterboxd URI,Rating,Date\nHeat,1995,,4,\n" + "\n".join(lines))
    assert (rows[0].title, rows[0].stars) == ("Heat", 4)
    assert all(row.fault or row.stars in [halves / 2 for halves in range(1, 11)] for row in rows)


IMDB_LIST = "Position,Const,Created,Title,Your Rating,Date Rated\n"
TRAKT = '[{"%s": "2024-01-31T10:00:00.000Z", "movie": {"title": "Heat", "year": 1995}}]'


@pytest.mark.parametrize(
    ("files", "abouts"),
    [
        ({"watched.csv": "Date,Name,Year,Letterboxd URI\n2024-01-31,Heat,1995,h"}, ["seen"]),
        ({"watchlist (1).csv": "Date,Name,Year,Letterboxd URI\n2024-01-31,Heat,1995,h"}, ["watchlist"]),
        ({"CHECKINS.csv": f"{IMDB_LIST}1,tt1,2024-01-31,Heat,,"}, ["seen"]),
        ({"WATCHLIST.csv": f"{IMDB_LIST}1,tt1,2024-01-31,Heat,8,2020-01-01"}, ["rating", "watchlist"]),
        ({"WATCHLIST.csv": f"{IMDB_LIST}1,tt1,2020-01-01,Heat,8,2024-01-31"}, ["rating"]),
        ({"mine.csv": "Title,Rating,Watched on\nUp,4,\nHeat,,2024-01-31"}, ["rating", "seen"]),
        ({"watched/watched-movies-1.json": TRAKT % "last_watched_at", "watched-history.json": "?"}, ["seen"]),
        ({"watched-history-2.json": TRAKT % "watched_at"}, ["seen"]),
        ({"lists/watchlist.json": TRAKT % "listed_at", "lists-favorites.json": "[]"}, ["watchlist"]),
    ],
)
def test_lists_are_known_by_their_names_and_keep_their_dates(read, files, abouts):
    rows = read(files)
    assert [(row.about, row.fault) for row in rows] == [(about, "") for about in abouts]
    assert day(rows[-1]) == "2024-01-31"


@pytest.mark.parametrize(
    "content",
    ["Date,Name,Year,Letterboxd URI\n,Heat,1995,h", f"{IMDB_LIST}1,tt1,,Heat,,", TRAKT % "listed_at"],
)
def test_a_list_with_another_name_is_asked_about(read, content):
    with pytest.raises(Question, match="have seen its unrated films"):
        read(content)
    assert [row.about for row in read(content, unrated="watchlist")] == ["watchlist"]


def test_a_bad_list_is_named_and_does_not_sink_the_ratings(tmp_path):
    (tmp_path / "ratings.csv").write_text("Title,Rating\nHeat,4\n")
    (tmp_path / "watched.csv").write_text("nothing\n")
    export = read_export(tmp_path)
    assert len(export.rows) == 1 and "watched.csv does not name its films" in export.unused[0]


def test_control_characters_never_reach_a_film(read):
    (row,) = read("Title,Rating,Director,Runtime\n\x1b[32mHeat\x1b[0m,4,Michael\x07Mann,170.0")
    assert (row.title, row.facts) == ("Heat", {"directors": ["Michael Mann"], "runtime": 170})
