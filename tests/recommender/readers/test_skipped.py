import pytest

from recommender.readers import read_dataset, read_with_notes

LONG = "x" * 201
LAYOUTS = {
    "csv": {
        "movies.csv": "movieId,title\n1,Heat\n",
        "tags.csv": f"userId,movieId,tag\n1,1,{LONG}\n1,1,Heist\n2,1,{LONG}\n",
    },
    "keywords": {
        "movies.csv": "movieId,title\n1,Heat\n",
        "keywords.csv": f"movieId,tag\n1,{LONG}\n1,\n1,heist\n1,{LONG}y\n",
    },
    "10M": {
        "movies.dat": "1::Heat (1995)::\n",
        "tags.dat": f"1::1::{LONG}::5\n1::1::heist::6\n2::1::{LONG}::7\n",
    },
    "HetRec": {
        "artists.dat": "id\tname\n1\tHeat\n",
        "tags.dat": f"tagID\ttagValue\n1\t{LONG}\n2\theist\n3\t{LONG}y\n",
        "user_taggedartists.dat": "userID\tartistID\ttagID\n1\t1\t1\n1\t1\t2\n2\t1\t3\n",
    },
    "lists": {
        "movies.list": "Heat (1995)\t1995\n",
        "keywords.list": f"Heat (1995)\t{LONG}\nHeat (1995)\theist\nHeat (1995)\t{LONG}\n",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_tag_past_the_limit_is_skipped_and_counted(tmp_path, layout, caplog):
    for name, text in LAYOUTS[layout].items():
        (tmp_path / name).write_text(text)
    data = read_dataset(tmp_path)
    assert (data.catalogue.tags, data.item_tags.nnz) == (["heist"], 1)
    assert data.user_ids.tolist() == ([] if layout in ("keywords", "lists") else [1])
    (warning,) = caplog.messages
    assert warning.startswith("Skipped 2 of the ")
    assert warning.endswith("is too long: 201 characters, and the limit is 200.")


def test_a_bad_detail_is_left_out_and_its_film_is_kept(tmp_path):
    (tmp_path / "movies.csv").write_text(
        "movieId,title,year,genres,page_url\n1,A,1995,Drama,https://a.test/\n"
        f"2,B (2001),soon,{LONG},javascript:x\n3,C,,,\n"
    )
    (tmp_path / "links.csv").write_text("movieId,imdbId,tmdbId\n1,5,6\n2,nm12,7\n3,8,9\n")
    reading = read_with_notes(tmp_path)
    films = reading.data.catalogue
    assert (films.years.tolist(), films.imdb_ids.tolist()) == ([1995, 2001, 0], [5, 0, 8])
    assert (films.page_urls, films.tags) == (["https://a.test/", "", ""], ["drama"])
    assert len(reading.skipped) == 4
    assert reading.skipped[0] == (
        "Skipped 1 of the year cells in movies.csv. The first: movies.csv, line 3: year 'soon' is not a year."
    )


@pytest.mark.parametrize(
    ("cells", "fame", "note"),
    [
        (("2,900", "7"), [2900, 7], ""),
        (("2.900", "0.5"), [2.9, 0.5], ""),
        (("2.900", "7"), [0, 7], "may be thousands"),
        (("high", "low"), [], "Skipped 2 of the fame cells"),
    ],
)
def test_fame_is_never_guessed_and_never_costs_the_films(tmp_path, cells, fame, note):
    rows = "".join(f"{film};Film {film};{cell}\n" for film, cell in enumerate(cells))
    (tmp_path / "movies.csv").write_text(f"movieId;title;fame\n{rows}")
    reading = read_with_notes(tmp_path)
    assert reading.data.catalogue.fame.tolist() == fame
    assert [note in sentence for sentence in reading.skipped] == [True] * bool(note)
