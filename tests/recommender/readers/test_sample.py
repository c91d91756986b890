import numpy as np
import pytest

from recommender.errors import InputError
from recommender.readers import read_dataset, read_with_notes
from recommender.readers.datasets import folder, movielens, sample
from recommender.store import encode

THEN, NOW = 1_000_000_000, 1_690_000_000  # 2001 and 2023
MOVIES = "movieId,title\n1,Famous (1990)\n2,Known (1990)\n3,Obscure (1990)\n4,New (2023)\n5,Unrated (1990)\n"


def nothing(data):
    return np.zeros(len(data.catalogue), bool)


@pytest.fixture
def crowd(tmp_path):
    """Raters 1 to 90 are of 2001, and 91 to 100 of 2023. Obscure has 30 ratings and New has 10."""
    raters = {1: range(1, 101), 2: range(21, 101), 3: range(1, 31), 4: range(91, 101)}
    rows = (
        f"{user},{film},{1 + (user + film) % 5},{NOW if user > 90 else THEN}\n"
        for film, users in raters.items()
        for user in users
    )
    (tmp_path / "movies.csv").write_text(MOVIES)
    (tmp_path / "ratings.csv").write_text("userId,movieId,rating,timestamp\n" + "".join(rows))
    return tmp_path


def test_a_recent_film_needs_fewer_ratings_and_a_needed_one_none(crowd):
    reading = read_with_notes(crowd, films=3, needed=lambda data: np.isin(data.catalogue.ids, [1, 5]))
    assert reading.data.catalogue.titles == ["Famous", "Known", "New", "Unrated"]
    assert reading.little_known == [5]
    assert (
        reading.sampled
        == "The sample has 4 of its 5 films, 100 of its 100 raters and 190 of its 220 ratings."
    )


def test_recent_raters_come_first_with_their_own_ratings_and_a_larger_sample_holds_a_smaller(crowd):
    whole, few, more = (read_with_notes(crowd, raters=number).data for number in (None, 8, 30))
    assert (len(few.user_ids), len(more.user_ids)) == (8, 30)
    assert few.user_ids.min() > 90
    assert set(few.user_ids) < set(more.user_ids)
    assert (more.profiles.ratings != whole.profiles.ratings[more.user_ids - 1]).nnz == 0


def test_only_a_site_samples_by_default_and_only_a_large_data_set(crowd, monkeypatch):
    monkeypatch.setattr(sample, "FILMS", 3)
    monkeypatch.setattr(sample, "RATINGS", 29)
    assert not read_with_notes(crowd, needed=nothing).sampled
    monkeypatch.setattr(sample, "LARGE", 200)
    assert read_dataset(crowd).profiles.ratings.nnz == 220
    data = read_with_notes(crowd, needed=nothing).data
    assert len(data.catalogue) == 3
    assert 29 <= data.profiles.ratings.nnz < 29 + 3
    everything = read_with_notes(crowd, needed=lambda data: ~nothing(data)).data
    assert everything.user_ids.tolist() == data.user_ids.tolist()

    own_export = MOVIES.replace("title", "title,other_titles,retired")
    (crowd / "movies.csv").write_text(own_export)
    assert not read_with_notes(crowd, needed=nothing).sampled


def test_what_the_whole_crowd_agrees_on_becomes_keywords(crowd, monkeypatch):
    monkeypatch.setattr(sample, "KEYWORDS_A_FILM", 2)
    said = {"dvd": range(1, 9), "twist": [1, 2, 3, 4, 95], "heist": [1, 2, 3], "slow": [1, 2], "odd": [95]}
    rows = "".join(f"{user},1,{tag}\n" for tag, users in said.items() for user in users)
    (crowd / "tags.csv").write_text(f"userId,movieId,tag\n{rows}7,2,twist\n7,2,xyzzy\n")
    data = read_with_notes(crowd, raters=20).data
    tags, taggings = data.catalogue.tags, data.profiles.taggings
    keywords = [(film, tags[tag]) for film, tag in zip(*data.catalogue.keyword_cells(), strict=True)]
    assert keywords == [(0, "twist"), (0, "heist"), (0, "dvd"), (1, "twist")]
    assert [tags[tag] for tag in taggings.tags[data.user_ids[taggings.users] == 95]] == ["twist"]


def test_ratings_read_the_same_in_blocks_and_a_fault_keeps_its_line(crowd, monkeypatch):
    whole = b"".join(encode(read_dataset(crowd)))
    monkeypatch.setattr(movielens, "STREAM_ABOVE_BYTES", 0)
    monkeypatch.setattr(folder, "BLOCK_BYTES", 500)
    assert b"".join(encode(read_dataset(crowd))) == whole
    with (crowd / "ratings.csv").open("a") as file:
        file.write("1,9,3,0\n")
    with pytest.raises(InputError, match=r"ratings\.csv, line 222: movieId '9' is not in movies\.csv"):
        read_dataset(crowd)


def test_a_sample_of_nobody_is_refused(crowd):
    with pytest.raises(InputError, match="--raters must be 1 or more"):
        read_with_notes(crowd, raters=0)
