import os
import signal
import subprocess
from functools import partial

import pytest
from django.conf import settings
from django.core.management import call_command

from tagrec_site.cli import COMMANDS
from tests.site.processes import Process, wait_for


@pytest.fixture
def data_set(tmp_path):
    folder = tmp_path / "films"
    folder.mkdir()
    (folder / "movies.csv").write_text("movieId,title,genres\n1,A (2001),Drama\n2,B (2002),Drama\n")
    (folder / "ratings.csv").write_text("userId,movieId,rating,timestamp\n1,1,5,1\n2,1,4,1\n2,2,5,1\n")
    return folder


def test_help_lists_our_commands_and_touches_nothing(site):
    listed = [line.split()[0] for line in site.run().stdout.splitlines() if line.startswith("  ")]
    assert listed == list(COMMANDS)
    assert site.run("--help").stdout == site.run().stdout
    assert site.run("--version").stdout.startswith("tagrec 0.")
    assert not site.data.exists()


def test_recommend_needs_neither_django_nor_a_data_directory(site, data_set, tmp_path):
    site.env["PYTHONPROFILEIMPORTTIME"] = "1"
    done = site.run("recommend", data_set)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"django", "celery"}
    assert not site.data.exists()
    assert done.stdout.splitlines()[1].startswith("1,2,1,")

    call_command("recommend", data_set, output=tmp_path / "lists.csv")
    assert (tmp_path / "lists.csv").read_text() == done.stdout


@pytest.mark.parametrize(
    ("env", "arguments", "cause"),
    [
        ({"TAGREC_WEB_WORKERS": "many"}, ["serve"], "TAGREC_WEB_WORKERS must be"),
        ({"REDIS_URL": "localhost"}, ["worker"], "REDIS_URL must be"),
        ({}, ["recommend", "no-such-folder"], "no-such-folder"),
        ({}, ["serve", "--port", "70000"], "--port must be"),
    ],
)
def test_a_mistake_gets_one_line(site, env, arguments, cause):
    site.env |= env
    done = site.run(*arguments, check=False)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert cause in line


def test_an_ascii_terminal_gets_escapes_and_no_traceback(site, data_set):
    site.begin_with("migrate")
    site.env["PYTHONIOENCODING"] = "ascii"
    folder = data_set.rename(data_set.with_name("café"))
    (folder / "keywords.csv").write_text(f"movieId,tag\n1,{'é' * 201}\n", encoding="utf-8")
    assert "tag '\\xe9\\xe9" in site.run("import_data", folder).stdout
    arguments = ("--protocol", "new-films", "--algorithms", "popular", "--seeds", "1")
    (folder / "movies.csv").write_text("movieId,title\n" + "".join(f"{n},F{n}\n" for n in range(1, 6)))
    (folder / "ratings.csv").write_text(
        "userId,movieId,rating\n" + "".join(f"1,{n},4\n" for n in range(1, 6))
    )
    assert "caf\\xe9" in site.run("evaluate", folder, *arguments).stdout


def test_a_closed_pipe_gets_one_line(site):
    site.begin_with("migrate")
    reader, writer = os.pipe()
    os.close(reader)
    command = [*site.program, "add_user", "rater"]
    done = subprocess.run(command, env=site.env, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "tagrec: the output was closed before the end.\n")


def test_ctrl_c_gets_one_line(site):
    # Tests that a shell started in the background ignore Ctrl-C, and so would their children.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = Process(
        [*site.program, "import_data", settings.STARTER_CATALOGUE], env=site.env, preexec_fn=listen
    )
    wait_for((site.data / "locks").exists)
    assert process.stop(signal.SIGINT) == 130
    assert process.output == "tagrec: interrupted.\n"
