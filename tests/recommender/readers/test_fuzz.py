"""Whole files, damaged at random from a fixed seed: each gives a result or an InputError."""

import io
import random
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.errors import InputError
from recommender.readers import read_dataset
from recommender.readers.personal import read_export
from recommender.titles import normalising
from tests.recommender.readers import test_layouts as layouts

ROUNDS = 60
PIECES = [
    b"",
    b"\0",
    b"\xff",
    b'"',
    b",",
    b"\t",
    b"::",
    b"\n",
    b"\r",
    b"-",
    b"9" * 25,
    b"1e999",
    b"nan",
    b"null",
    b"[]",
]
MOVIELENS = {
    "movies.csv": 'movieId,title,genres\n1,"Heat, The (1995)",Crime|Drama\n2,Up (2009),Comedy\n',
    "ratings.csv": "userId,movieId,rating,timestamp\n1,1,4.5,1000\n2,2,1,2020-01-02\n",
    "tags.csv": "userId,movieId,tag,timestamp\n1,1,heist,5\n",
    "links.csv": "movieId,imdbId,tmdbId\n1,0113277,949\n",
}
SETS = {"MOVIELENS": MOVIELENS} | {
    name: getattr(layouts, name)
    for name in ("MILLION", "TWEETS", "HUNDRED", "LASTFM", "HETREC", "IMDB", "LISTS")
}


def damaged(data, chance):
    data = bytearray(data.encode() if isinstance(data, str) else data)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        data[at : at + chance.choice([0, 1, 1, 4, 30])] = chance.choice([*PIECES, chance.randbytes(1)])
    return bytes(data)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return packed.getvalue()


@pytest.mark.parametrize("layout", SETS)
def test_a_damaged_data_set(layout, tmp_path):
    files, chance = SETS[layout], random.Random(0)
    for _ in range(ROUNDS):
        name = chance.choice(list(files))
        (tmp_path / "set.zip").write_bytes(zipped(files | {name: damaged(files[name], chance)}))
        with suppress(InputError):
            assert all(
                0.5 <= stars <= 5 for stars in read_dataset(tmp_path / "set.zip").profiles.ratings.data
            )


@pytest.mark.parametrize("name", ["trakt.json", "letterboxd.csv", "imdb-2018-windows.csv", "movielens.csv"])
def test_a_damaged_export(name, examples, tmp_path):
    whole, chance = (examples / "exports" / name).read_bytes(), random.Random(0)
    for _ in range(ROUNDS):
        (tmp_path / name).write_bytes(damaged(whole, chance))
        with suppress(InputError):
            assert all(row.fault or 0.5 <= row.stars <= 5 for row in read_export(tmp_path / name).rows)


@pytest.mark.parametrize("read", [read_dataset, read_export])
def test_a_damaged_zip(read, examples, tmp_path):
    export = {"ratings.csv": (examples / "exports" / "letterboxd.csv").read_bytes()[:300]}
    whole, chance = zipped(export if read is read_export else MOVIELENS), random.Random(0)
    for _ in range(ROUNDS * 3):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.randrange(256)
        (tmp_path / "a.zip").write_bytes(data)
        with suppress(InputError):
            assert read(tmp_path / "a.zip") is not None


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_that_cannot_be_unpacked_a_piece_at_a_time_is_refused(method, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped(MOVIELENS, method))
    with pytest.raises(InputError, match="not packed with Deflate"):
        read_dataset(tmp_path / "a.zip")


@given(st.lists(st.sampled_from(["(", ")", ", The", " (1995)", "a.k.a. ", ": ", " "]) | st.text(max_size=3)))
def test_any_title_is_split_and_folded(pieces):
    title, year = normalising.split_year("".join(pieces))
    shown, others = normalising.display_titles(title)
    assert year == 0 or 1800 <= year < 2100
    assert all(
        isinstance(normalising.sort_key(name) + normalising.fold(name), str) for name in [shown, *others]
    )
