import json
import re
import subprocess
import sys
from argparse import ArgumentParser

import pytest
from django.core.management import call_command

from recommender.commands import evaluate
from recommender.errors import InputError
from survey.services.catalogue.data_sets import import_dataset


@pytest.fixture
def run(data):
    def run(*arguments, source="planted"):
        parser = ArgumentParser()
        evaluate.add_arguments(parser)
        evaluate.run_on(lambda progress: data, source, parser.parse_args(list(map(str, arguments))))

    return run


def test_the_thesis_preset_gives_all_nine_tables(run, capsys):
    run("--preset", "thesis", "--seeds", 1)
    assert re.findall(r"Table 5\.(\d)", capsys.readouterr().out) == list("123456789")


def test_the_slides_preset_counts_tags_and_items(run, capsys, data):
    run("--preset", "slides", "--seeds", 1, "--json", "-")
    found = json.loads(capsys.readouterr().out)
    assert sum(count for _, count in found["data"]["tags_by_users"]) == 6
    assert sum(users * count for users, count in found["data"]["items_by_users"]) == 400
    assert found["groups"]["all"]["algorithms"]["tf-iuf"]["against_baseline"]["recall"]["n"] == 3


@pytest.mark.parametrize("arguments", [("--preset", "slides"), ("--algorithms", "popular,ease", "--tune")])
def test_the_report_stands_alone_and_escapes_names(run, tmp_path, arguments):
    run(*arguments, "--seeds", 1, "--sample-users", 4, "--html", tmp_path / "r.html", source="<script>&")
    page = (tmp_path / "r.html").read_text()
    assert "&lt;script&gt;&amp;" in page and "<svg" in page
    assert not re.search(r'<script|src=|href="[^#]|url\([^#]', page)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--algorithms best", "Unknown algorithm 'best'"),
        ("--algorithms ,", "at least one algorithm"),
        ("--set neighbours=3", "algorithm.key=value"),
        ("--set user-knn.neighbours=none", "neighbours must be a whole number"),
        ("--preset thesis --set enriched.neighbours=3", "sets enriched.neighbours itself"),
        ("--preset thesis --protocol time", "its own protocol"),
        ("--baseline als", "baseline 'als' is not one of"),
        ("--seeds 0", "seeds must be from 1"),
        ("--first-seed -1", "0 or more"),
        ("--sample-users 0", "1 user or more"),
        ("--sample-users 41", "only 40"),
        ("--json same --html same", "different files"),
    ],
)
def test_a_mistake_names_its_cause_and_keeps_the_old_report(run, tmp_path, arguments, cause):
    old = tmp_path / "old.json"
    old.write_text("old")
    with pytest.raises(InputError, match=cause):
        run("--json", old, *arguments.split())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_path_is_evaluated_without_django(tmp_path):
    (tmp_path / "movies.csv").write_text(
        "movieId,title,genres\n" + "".join(f"{n},F,Drama\n" for n in range(1, 21))
    )
    (tmp_path / "ratings.csv").write_text(
        "userId,movieId,rating\n" + "".join(f"1,{n},4\n" for n in range(1, 21))
    )
    script = "import sys; sys.modules['django'] = None; from tagrec_site.cli import main; main()"
    arguments = ["evaluate", tmp_path, "--set", "ease.regularisation=7", "--json", "-"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=True)
    ease = json.loads(done.stdout)["groups"]["warm"]["algorithms"]["ease"]
    assert ease["mean"]["precision"][9] == 1  # the only unrated films are the ten hidden ones
    assert ease["seeds"][0]["parameters"]["regularisation"] == 7


def test_the_sites_own_data_is_evaluated(db, data, tmp_path):
    import_dataset(data, "planted")
    call_command("evaluate", "--site", "--algorithms", "popular", "--json", str(tmp_path / "site.json"))
    found = json.loads((tmp_path / "site.json").read_text())
    assert found["data"]["ratings"] == data.profiles.ratings.nnz
    assert found["groups"]["cold"]["users"] == [8, 8, 8]
