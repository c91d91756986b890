import pytest

from recommender.readers import read_dataset

MOVIES = 'movieId,title,genres\n10,"Matrix, The (1999)",Action|Sci-Fi\n2,Léon (1994),(no genres listed)\n'


@pytest.fixture
def read(tmp_path):
    """Reads a data set made of MOVIES and the given files: read(ratings="...")."""

    def write_and_read(**files):
        for name, content in {"movies": MOVIES, **files}.items():
            (tmp_path / f"{name}.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(tmp_path)

    return write_and_read
