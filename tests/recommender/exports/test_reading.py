import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.errors import InputError
from recommender.exports import read_export
from recommender.exports.rows import MAX_BYTES, MAX_ROWS


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("exports") / "upload"

    def read(content):
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, text in content.items():
                    archive.writestr(name, text)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_export(path, "mine").rows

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
        (lambda: "[" * 100_000, "nested too deeply"),
        (lambda: '[{"rating": ', "not complete JSON"),
    ],
)
def test_a_refusal_names_its_cause(read, content, words):
    with pytest.raises(InputError, match=words):
        read(content())


@given(st.lists(st.text('ab0179,;"/ :-.½★', max_size=30), max_size=8))
def test_no_rows_can_sink_a_good_one_before_them(read, lines):
    rows = read("Name,Year,Letterboxd URI,Rating,Date\nHeat,1995,,4,\n" + "\n".join(lines))
    assert (rows[0].title, rows[0].stars) == ("Heat", 4)
    assert all(row.fault or row.stars in [halves / 2 for halves in range(1, 11)] for row in rows)
