import subprocess
import sys

import pytest

from recommender.errors import InputError
from recommender.readers import read_dataset

RATINGS = "userId,movieId,rating,timestamp\n"
TAGS = "userId,movieId,tag,timestamp\n"


def test_movies_alone_are_a_catalogue_in_ascending_ids(read):
    data = read()
    catalogue = data.catalogue
    assert catalogue.ids.tolist() == [2, 10]
    assert catalogue.titles == ["Léon", "Matrix, The"]
    assert catalogue.years.tolist() == [1994, 1999]
    assert catalogue.genre_names == {"action": "Action", "sci-fi": "Sci-Fi"}
    assert catalogue.genres.toarray().tolist() == [[0, 0], [1, 1]]
    assert (len(data.profiles), data.implicit) == (0, False)


def test_optional_columns_and_links_are_read(read):
    catalogue = read(
        movies="movieId,title,year,page_url,image_url\n1,Heat,1995.0,https://a.test/,http://a.test/i\n2,X,,,\n",
        links="movieId,imdbId,tmdbId\n2,0114709,\n1,tt0113277,949.0\n1,113277,949\n",
    ).catalogue
    assert catalogue.years.tolist() == [1995, 0]
    assert (catalogue.page_urls, catalogue.image_urls) == (["https://a.test/", ""], ["http://a.test/i", ""])
    assert (catalogue.imdb_ids.tolist(), catalogue.tmdb_ids.tolist()) == ([113277, 114709], [949, 0])


def test_genres_may_be_typed_with_commas_under_a_singular_header(read):
    assert read(movies='movieId,title,Genre\n1,Heat,"Crime, Action"\n').catalogue.tags == ["action", "crime"]


def test_the_latest_of_repeated_ratings_wins(read):
    data = read(ratings=RATINGS + "7,10,1,300\n3,2,5,100\n7,10,4.5,200\n")
    assert data.user_ids.tolist() == [3, 7]
    assert data.profiles.ratings.toarray().tolist() == [[5, 0], [0, 1]]
    assert data.profiles.times.tolist() == [100, 300]


def test_tags_are_folded_and_na_is_a_tag(read):
    catalogue = read(keywords="movieId,tag\n2,NA\n2,null\n10,  Time   Travel\n10,\n10,SCI-FI\n").catalogue
    assert catalogue.tags == ["action", "na", "null", "sci-fi", "time travel"]
    assert catalogue.keywords.toarray().tolist() == [[0, 1, 1, 0, 0], [0, 0, 0, 1, 1]]


@pytest.mark.parametrize("ratings", [{}, {"ratings": RATINGS}])
def test_with_no_ratings_tagged_films_are_liked(read, ratings):
    data = read(tags=TAGS + "1,10,Fun,9\n1,10,fun,5\n1,10,dark,7\n2,2,fun,1\n", **ratings)
    assert data.implicit
    assert data.profiles.ratings.toarray().tolist() == [[0, 1], [1, 0]]
    assert data.profiles.taggings.times.tolist() == [7, 9, 1]


def test_ids_join_when_a_spreadsheet_dropped_zeros_or_added_decimals(read):
    data = read(
        movies="movieId,title\n0002844,A\n1234567,B\n",
        ratings=RATINGS + '7.0,2844,4,\nann,"1,234,567",3,\n',
        tags=TAGS + "007,2844.0,old,\n",
    )
    assert data.catalogue.ids.tolist() == ["0002844", "1234567"]
    assert data.user_ids.tolist() == ["007", "ann"]
    assert data.profiles.ratings.toarray().tolist() == [[4, 0], [0, 3]]


def test_a_file_of_several_blocks_keeps_its_values_and_line_numbers(read):
    rows = "".join(
        f"{row // 2},{(2, 10)[row % 2]},{row // 15_000 / 2 + 0.5},{row}\n" for row in range(150_000)
    )
    profiles = read(ratings=RATINGS + rows).profiles
    assert profiles.times.tolist() == list(range(150_000))
    assert (profiles.ratings.data == profiles.times // 15_000 / 2 + 0.5).all()
    with pytest.raises(InputError, match="line 150003: rating '6'"):
        read(ratings=RATINGS + rows + "\n1,2,6,0\n")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("ratings", RATINGS + "1,2,4,0\n\n1,10,good,0\n", "line 4: rating 'good' is not a number"),
        ("ratings", RATINGS + "1,2,nan,0\n", "line 2: rating 'nan' is not a number"),
        ("ratings", RATINGS + "1,2,0,0\n", "line 2: rating '0' is off the scale"),
        ("ratings", RATINGS + "1,2,3.7,0\n", "line 2: rating '3.7' is off the scale"),
        ("ratings", RATINGS + "1,2\n", "line 2: rating is empty"),
        ("ratings", RATINGS + ",2,4,0\n", "line 2: userId is empty"),
        ("ratings", RATINGS + "1,3,4,0\n", "line 2: movieId '3' is not in movies.csv"),
        ("ratings", RATINGS + "1.2E+11,2,4,0\n", "line 2: userId .* shortened by a spreadsheet"),
        ("ratings", RATINGS + "1,2,4,5,0\n", "line 2: there are 5 cells but the header has 4"),
        ("ratings", "Ratings\nuserId,movieId,stars\n", "line 2: there is no column named rating"),
        ("ratings", "userId,movieId,rating,Rating\n", "line 1: there are two columns named rating"),
        ("movies", "movieId,title\n1,A\n1,A\n1,B\n", "line 4: movieId '1' is also on line 2"),
        ("movies", "movieId,title\n1,A\0\n", "line 2: there is a NUL"),
        ("movies", "movieId,title\n1," + "a" * 501, "line 2: title .* the limit is 500"),
        ("movies", 'movieId,title\n1,"A\n2,B\n', "line 2: a double quote is not closed"),
        ("movies", 'movieId,title\n1,"A\n2,"B, The"\n', "line 2: a double quote is not closed"),
        ("movies", 'movieId,title\n1,"A\nB"\n2,\n', "line 4: title is empty"),
        ("movies", "movieId,title,page_url\n1,A,javascript:x\n", "line 2: page_url .* starts with http"),
        ("movies", "movieId,title\n", "lists no films"),
        ("movies", "", "is empty"),
        pytest.param("movies", "a" * 3_000_000, "has a line of more than 1,048,576 bytes", id="one line"),
        pytest.param("ratings", RATINGS + "," * 3_000_000, "has a line of more than", id="one row"),
        pytest.param("movies", "," * 900_000, "line 1: there are more than 200 columns", id="commas"),
        ("movies", "movieId,title,genres\n,\n,,,,\n", "lists no films"),
        ("links", "movieId,imdbId\n2,nm12\n", "line 2: imdbId 'nm12' is not an IMDb id"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, name, content, message):
    with pytest.raises(InputError, match=f"^{name}.csv,? {message}"):
        read(**{name: content})


def test_a_path_may_be_text(read, tmp_path):
    assert read().catalogue.titles == read_dataset(str(tmp_path)).catalogue.titles


def test_reading_imports_neither_pandas_nor_django(read, tmp_path):
    read(ratings=RATINGS + "1,2,4,0\n\n1,10,4,0\n")
    script = (
        "import pathlib, sys; from recommender.commands.recommend import read_dataset;"
        "read_dataset(pathlib.Path(sys.argv[1])); print({'pandas', 'django'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "set()"


def test_real_movielens_has_its_published_size(real_data):
    data = read_dataset(real_data / "films-9742")
    assert (data.profiles.ratings.shape, data.profiles.ratings.nnz) == ((610, 9742), 100_836)
