import argparse

import pytest

from recommender import ranking
from recommender.commands import recommend
from recommender.errors import InputError

LISTS = (
    "userId,movieId,rank,score\n"
    "'=1+1,tt1,1,2.000000000\n"
    "'=1+1,tt3,2,0.000000000\n"
    '"Doe, J",tt2,1,1.000000000\n'
    '"Doe, J",tt3,2,0.000000000\n'
    "ann,tt2,1,1.000000000\n"
)


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "movies.csv").write_text("movieId,title\ntt1,A\ntt2,B\ntt3,C\n")
    (tmp_path / "ratings.csv").write_text(
        'userId,movieId,rating\nann,tt1,5\nann,tt3,1\n"Doe, J",tt1,4\n=1+1,tt2,3\n'
    )


def run(arguments):
    parser = argparse.ArgumentParser()
    recommend.add_arguments(parser)
    recommend.run(parser.parse_args(["--algorithm", "popular", *arguments.split()]))


def test_lists_go_to_standard_output_and_progress_does_not(capsys):
    run(".")
    captured = capsys.readouterr()
    assert captured.out == LISTS
    assert "Recommending" in captured.err


def test_lists_go_to_a_file_block_by_block(tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "BLOCK_CELLS", 1)
    run(". --top 2 --output out.csv")
    assert (tmp_path / "out.csv").read_text() == LISTS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--top 0", "--top must be 1 or more"),
        ("--algorithm magic", "Unknown algorithm"),
        ("--set depth", "key=value"),
        ("--set depth=2", "Unknown parameter"),
        ("--output nowhere/out.csv", "Cannot write nowhere/out.csv"),
        ("--output .", "Cannot write"),
        ("--output absent", "is the data set itself"),
    ],
)
def test_options_are_checked_before_reading(arguments, message):
    with pytest.raises(InputError, match=message):
        run(f"absent {arguments}")


def test_a_failure_leaves_the_output_untouched(tmp_path):
    (tmp_path / "ratings.csv").unlink()
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(InputError, match="nobody to recommend to"):
        run(". --output out.csv")
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["movies.csv", "out.csv"]
