"""The layouts other than MovieLens CSV."""

import gzip
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.errors import InputError
from recommender.readers import read_dataset
from recommender.readers.datasets import folder
from recommender.readers.tables.delimited import read_headerless

MILLION = {
    "movies.dat": "1::Amélie (2001)::Comedy|Romance\n2::Code:: Red &#8230; (1999)::\n".encode("latin-1"),
    "ratings.dat": "7::1::4.5::1000\n7::2::1::2000\n",
    "tags.dat": '7::1::"so" good::5\n7::2::see also:::6\n',
}
TWEETS = {
    "movies.dat": "0002844::Fantômas (1913)::Crime\n10001234::Late (2020)::\n"
    "0002844::Fantômas (1913)::Drama\n",
    "ratings.dat": "1::0002844::0::1\n1::10001234::4::2\n2::0002844::1::3\n",
}
HUNDRED = {
    "u.item": f"1|Café (1995) (V)|01-Jan-1995||http://x|0|1{'|0' * 16}|1\n2|unknown||||1{'|0' * 18}\n".encode(
        "latin-1"
    ),
    "u.data": "9\t2\t3\t881250949\n9\t1\t5\t881250950\n",
}
LASTFM = {
    "artists.dat": 'id\tname\turl\tpictureURL\n1\t"Weird" Björk\thttp://a.example/1\t\n2\t坂本\t\t\n',
    "tags.dat": "tagID\ttagValue\n1\tFrançais\n2\tunused\n3\trock\n".encode("latin-1"),
    "user_taggedartists.dat": "userID\tartistID\ttagID\tday\tmonth\tyear\n"
    "5\t1\t1\t1\t4\t2009\n5\t9\t3\t1\t1\t1956\n",
}
HETREC = {
    "movies.dat": "id\ttitle\timdbID\tyear\n1\tHeat\t0113277\t1995\n2\tHeat\t0113277\t1995\n",
    "movie_genres.dat": "movieID\tgenre\n1\tCrime\n1\tDrama\n",
    "tags.dat": "id\tvalue\n1\theist\n2\tlong\n",
    "movie_tags.dat": "movieID\ttagID\ttagWeight\n2\t2\t3\n",
    "user_taggedmovies-timestamps.dat": "userID\tmovieID\ttagID\ttimestamp\n5\t1\t1\t1162160415000\n",
}
BASICS = (
    "tconst\ttitleType\tprimaryTitle\toriginalTitle\tisAdult\tstartYear\tendYear\truntimeMinutes\tgenres\n"
    "tt0000001\tmovie\tUnrated\tx\t0\t1990\t\\N\t90\tDrama\n"
    'tt0000002\tmovie\t"Open quote\tx\t0\t\\N\t\\N\t\\N\t\\N\n'
    "tt0000003\ttvEpisode\tPilot\tx\t0\t2001\t\\N\t40\tDrama\n"
    "tt0000004\tmovie\tAdult\tx\t1.0\t2001\t\\N\t40\tAdult\n"
    "tt0000005\tmovie\tTied\tx\t0\t2002\t\\N\t80\tWar\n"
    "tt10000006\tmovie\tÉté\tx\t0\t2020\t\\N\t99\tComedy,Sci-Fi\n"
)
VOTES = "tconst\taverageRating\tnumVotes\n" + "".join(
    f"tt{number:07}\t7.0\t{votes}\n"
    for number, votes in [(10000006, 90), (2, 50), (3, 999), (4, 999), (5, 50)]
)
IMDB = {"title.basics.tsv.gz": gzip.compress(BASICS.encode()), "title.ratings.tsv": VOTES}
LISTS = {
    "movies.list": (
        'CRC: 1\n\nMOVIES LIST\n========\n\n"Show" (2000)\t\t2000-????\n"Show" (2000) {Pilot (#1.1)}\t2000\n'
        "Amélie (2001)\t\t\t2001\nGame (2003) (VG)\t2003\nHeat (1995/I)\t1995\nHeat (1995/II) (TV)\t1995\n"
        "Never (2005) {{SUSPENDED}}\t2005\nSoon (????)\t????\n-----\n"
    ).encode("latin-1"),
    "genres.list": "Amélie (2001)\tExample\n\n8: THE GENRES LIST\n=====\n\nAmélie (2001)\t\tComedy\n".encode(
        "latin-1"
    ),
    "keywords.list": (
        'heist (2)\tbank (1)\n\n8: THE KEYWORDS LIST\n=====\n\n"Show" (2000)\tpilot\n'
        "Heat (1995/I)\t\theist\nHeat (1995/I)\t\tbank\nSoon (????)\theist\n"
    ),
}


@pytest.fixture
def load(tmp_path):
    def load(files, **options):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dataset(tmp_path, **options)

    return load


def described(data):
    catalogue = data.catalogue
    tags = [[catalogue.tags[tag] for tag in row.nonzero()[0]] for row in data.item_tags.toarray()]
    return list(zip(catalogue.ids.tolist(), catalogue.titles, catalogue.years.tolist(), tags, strict=True))


def stars(data):
    return data.profiles.ratings.toarray().tolist()


def test_colon_files_keep_colons_and_quotes_in_their_text(load):
    data = load(MILLION)
    assert described(data) == [
        (1, "Amélie", 2001, ['"so" good', "comedy", "romance"]),
        (2, "Code:: Red …", 1999, ["see also:"]),
    ]
    assert stars(data) == [[4.5, 1]]
    assert data.profiles.times.tolist() == [1000, 2000]
    assert not data.catalogue.imdb_ids.any()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.text('ab:"|,é', min_size=1))
def test_any_text_survives_between_colons(text):
    table = read_headerless("f", f"1::{text}::2".encode(), "::", ("id", "text", "end"), "text")
    assert [table.values(name, str) for name in ("id", "text", "end")] == [["1"], [text], ["2"]]


def test_movietweetings_is_out_of_ten_even_when_no_rating_is_above_five(load):
    data = load(TWEETS)
    assert stars(data) == [[0.5, 2], [0.5, 0]]
    assert data.catalogue.ids.tolist() == ["0002844", "10001234"]
    assert data.catalogue.imdb_ids.tolist() == [2844, 10001234]


def test_100k_genre_flags_become_genres(load):
    data = load(HUNDRED)
    assert described(data) == [(1, "Café", 1995, ["action", "western"]), (2, "unknown", 0, [])]
    assert stars(data) == [[5, 3]]


def test_lastfm_keeps_taggings_of_unlisted_artists(load):
    data = load(LASTFM)
    assert described(data) == [
        (1, '"Weird" Björk', 0, ["français"]),
        (2, "坂本", 0, []),
        (9, "Artist 9", 0, ["rock"]),
    ]
    assert data.implicit
    assert stars(data) == [[1, 0, 1]]
    assert data.profiles.taggings.times.tolist() == [1238544000, 0]


@pytest.mark.parametrize("text", ['"id"\t"name"\n"1"\t"A; ""B"""\n', 'id;name\n1;"A; ""B"""\n'])
def test_a_table_saved_again_with_quotes_is_unquoted(load, text):
    assert load({"artists.dat": text}).catalogue.titles == ['A; "B"']


def test_delicious_bookmarks_may_lack_a_title_or_a_web_address(load):
    data = load(
        {
            "bookmarks.dat": "id\tmd5\ttitle\turl\n1\tx\t\tftp://a.example\n2\tx\tB\thttp://b.example\n",
            "tags.dat": "id\tvalue\n1\tweb\n2\t\n",
            "user_taggedbookmarks.dat": "userID\tbookmarkID\ttagID\n8\t2\t1\n8\t1\t2\n",
        }
    )
    assert described(data) == [(1, "Bookmark 1", 0, []), (2, "B", 0, ["web"])]
    assert data.catalogue.page_urls == ["", "http://b.example"]


def test_hetrec_films_carry_nothing_that_another_film_could_match(load):
    data = load(HETREC)
    assert described(data) == [
        (1, "Heat [HetRec 1]", 1995, ["crime", "drama", "heist"]),
        (2, "Heat [HetRec 2]", 1995, ["long"]),
    ]
    assert not data.catalogue.imdb_ids.any()
    assert data.implicit
    assert data.profiles.taggings.times.tolist() == [1162160415]


def test_hetrec_films_are_named_by_movielens_files_beside_them(load):
    data = load(
        HETREC | {"movies.csv": "movieId,title\n2,Heat (1972)\n", "links.csv": "movieId,imdbId\n2,68688\n"}
    )
    assert [film[1:3] for film in described(data)] == [("Heat [HetRec 1]", 1995), ("Heat", 1972)]
    assert data.catalogue.imdb_ids.tolist() == [0, 68688]


def test_hetrec_ratings_are_read_with_their_dates(load):
    parts = "\t".join(f"date_{part}" for part in ("day", "month", "year", "hour", "minute", "second"))
    rated = f"userID\tmovieID\trating\t{parts}\r\n5\t2\t3.5\t29\t10\t2006\t23\t17\t16\r\n"
    data = load(HETREC | {"user_ratedmovies.dat": rated})
    assert not data.implicit
    assert stars(data) == [[0, 3.5]]
    assert data.profiles.times.tolist() == [1162163836]


@pytest.mark.parametrize("block_bytes", [1, 150, 1 << 20])
def test_imdb_gives_the_feature_films_with_most_votes(load, monkeypatch, block_bytes):
    monkeypatch.setattr(folder, "BLOCK_BYTES", block_bytes)
    data = load(IMDB, films=2)
    assert described(data) == [
        ("tt0000002", '"Open quote', 0, []),
        ("tt10000006", "Été", 2020, ["comedy", "sci-fi"]),
    ]
    assert data.catalogue.imdb_ids.tolist() == [2, 10000006]
    assert load(IMDB).catalogue.titles == ["Unrated", '"Open quote', "Tied", "Été"]


def test_a_fault_in_a_later_block_names_its_line(load, monkeypatch):
    monkeypatch.setattr(folder, "BLOCK_BYTES", 100)
    with pytest.raises(InputError, match="line 7: startYear 'soon'"):
        load({"title.basics.tsv": BASICS.replace("2020", "soon")})


def test_old_lists_leave_out_series_games_and_notes(load):
    assert described(load(LISTS)) == [
        (1, "Amélie", 2001, ["comedy"]),
        (2, "Heat", 1995, ["bank", "heist"]),
        (3, "Heat", 1995, []),
        (4, "Soon", 0, ["heist"]),
    ]
    assert load(LISTS, films=2).catalogue.ids.tolist() == [2, 4]


@pytest.mark.parametrize("files", [MILLION, TWEETS, HUNDRED, LASTFM, HETREC, IMDB, LISTS])
def test_a_zip_reads_like_its_folder(load, files, tmp_path, tmp_path_factory):
    expected = described(load(files))
    base = tmp_path_factory.mktemp("zipped") / "set"
    shutil.make_archive(base, "zip", tmp_path.parent, tmp_path.name)
    assert described(read_dataset(base.with_suffix(".zip"))) == expected


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"notes.txt": "", "u.data": ""}, {}, r"u\.item.*It holds notes\.txt, u\.data"),
        (MILLION | {"ratings.dat": "7::1::8::1\n"}, {}, "line 1: rating '8' is off the scale"),
        (
            MILLION | {"ratings.dat": "7::1::4::1\n7,2,4,1\n"},
            {},
            "line 2: a row needs 4 cells separated by '::'",
        ),
        (TWEETS | {"ratings.dat": "7::0002844::11::1\n"}, {}, "from 0 to 10"),
        (HUNDRED | {"u.data": "1\t3\t4\t5\n"}, {}, r"'3' is not in u\.item"),
        ({name: text for name, text in LASTFM.items() if name != "tags.dat"}, {}, r"no tags\.dat beside it"),
        (HETREC | {"tags.dat": "id\tvalue\n2\tlong\n"}, {}, r"tagID '1' is not in tags\.dat"),
        ({"title.basics.tsv": BASICS}, {"films": 2}, r"Put title\.ratings\.tsv\.gz beside it"),
        ({"title.basics.tsv.gz": IMDB["title.basics.tsv.gz"][:-20]}, {}, "cannot be read"),
        ({"title.basics.tsv": BASICS.replace("Tied", "Ti\ned")}, {}, "line 6: a row needs 9 cells"),
        ({"movies.list": "Heat,1995\n"}, {}, "lists no films"),
        (IMDB, {"films": 0}, "1 or more"),
    ],
)
def test_a_fault_is_named(load, files, options, message):
    with pytest.raises(InputError, match=message):
        load(files, **options)


def test_one_file_of_a_data_set_points_to_its_folder(load, tmp_path):
    load(HUNDRED)
    with pytest.raises(InputError, match=f"give the folder that holds it: .*{tmp_path.name}$"):
        read_dataset(tmp_path / "u.data")
