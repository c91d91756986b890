import pytest

from benchmarks.generate import generate
from recommender.readers import read_dataset


@pytest.mark.parametrize(("users", "films", "ratings"), [(1, 1, 1), (10, 8, 80), (200, 300, 4000)])
def test_a_generated_set_has_the_asked_size(tmp_path, users, films, ratings):
    generate(tmp_path, users, films, ratings, seed=1)
    matrix = read_dataset(tmp_path).profiles.ratings
    assert (matrix.shape, matrix.nnz) == ((users, films), ratings)


def test_the_seed_decides_the_files(tmp_path):
    def files(seed):
        generate(tmp_path, 20, 30, 200, seed)
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    assert files(1) == files(1) != files(2)
