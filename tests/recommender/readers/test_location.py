import zipfile

import pytest

from recommender.errors import InputError
from recommender.readers import read_dataset
from recommender.readers.tables import location

MOVIES = "movieId,title\n1,Heat\n"
NESTED = {
    "set/Movies.CSV": MOVIES,
    "set/RATINGS.csv": "userId;movieId;rating\n1;1;4,5\n",
    "set/old/ratings.csv": "not this one",
    "__MACOSX/movies.csv": "\0",
}


@pytest.fixture(params=["folder", "zip"])
def pack(request, tmp_path):
    def packed(files):
        path = tmp_path / "data.zip"
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
            archive.extractall(tmp_path / "data")
        return path if request.param == "zip" else tmp_path / "data"

    return packed


def test_files_are_found_in_a_sub_folder_in_any_letter_case(pack):
    assert read_dataset(pack(NESTED)).profiles.ratings.data.tolist() == [4.5]


def test_two_data_sets_are_ambiguous(pack):
    with pytest.raises(InputError, match=r"both a/movies\.csv and b/movies\.csv"):
        read_dataset(pack({"a/movies.csv": MOVIES, "b/movies.csv": MOVIES}))


def test_movies_are_required(pack):
    with pytest.raises(InputError, match=r"has no movies\.csv"):
        read_dataset(pack({"ratings.csv": ""}))


def test_limits_are_enforced(pack, monkeypatch):
    path = pack(NESTED)
    with location.open_location(path) as opened, pytest.raises(InputError, match="The limit is 5"):
        opened.find("movies.csv").read(max_bytes=5)
    monkeypatch.setattr(location, "MAX_ENTRIES", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        read_dataset(path)


def test_a_missing_or_damaged_zip_is_named(tmp_path):
    path = tmp_path / "data.zip"
    with pytest.raises(InputError, match="does not exist"):
        read_dataset(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("movies.csv", MOVIES)
    path.write_bytes(path.read_bytes().replace(b"Heat", b"Heap"))
    with pytest.raises(InputError, match=r"movies\.csv cannot be read"):
        read_dataset(path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(InputError, match="neither a folder nor a complete zip"):
        read_dataset(path)
