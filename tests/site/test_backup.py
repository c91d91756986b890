import json
import subprocess
import sys
from urllib.parse import urlencode

from tests.site.installation import CHECKOUT, Visitor
from tests.site.processes import wait_for
from tests.site.services import Postgres, running

PASSWORD = "a long password"


def seen_by(rater):
    picks = [(entry["item"]["id"], round(entry["score"], 4)) for entry in rater.results("recommendations")]
    return rater.ratings(), picks, json.loads(rater.fetch("/api/v1/items/?q=the"))["results"]


def test_a_running_site_goes_to_postgresql_and_back_with_the_same_lists(site):
    site.begin_with("import_data", "starter")
    server = site.serve()
    browser = Visitor(server.address)
    browser.fetch(site.run("add_user", "rater").stdout.split()[-1].removeprefix(server.address))
    form = urlencode({"new_password1": PASSWORD, "new_password2": PASSWORD}).encode()
    browser.fetch("/password/set/MQ/set-password/", form)
    token = site.run("token", "rater").stdout.split()[-1]
    rater = Visitor(server.address, token)
    films = [film["id"] for film in rater.results("items")]
    for film, stars in zip(films, [5, 4.5, 1], strict=False):
        rater.rate(film, stars)
    site.run("rebuild")
    before = seen_by(rater)
    assert before[1]
    site.run("backup", "from-sqlite")
    rater.rate(before[1][0][0], 5)
    assert seen_by(rater)[1] != before[1]

    with running(Postgres) as postgres:
        site.env |= {"DATABASE_URL": postgres.url, "TAGREC_DATA_DIR": str(site.folder / "moved")}
        site.run("restore", "from-sqlite")
        site.run("backup", "from-postgresql")
        moved = site.serve()
        there = Visitor(moved.address, token)
        assert seen_by(there) == before
        there.rate(films[5], 3)  # a sequence that was not reset would hand out a used id
        assert len(there.ratings()) == 4
        moved.stop()

    site.env |= {"DATABASE_URL": "", "TAGREC_DATA_DIR": str(site.data)}
    site.run("restore", "from-postgresql", "--replace")
    assert seen_by(rater) == before  # from the processes that served the replaced data
    again = Visitor(server.address)
    again.log_in("/login/", "rater", PASSWORD)
    assert again.ratings() == before[0]


def test_the_files_of_a_killed_backup_and_restore_are_removed(site, tmp_path_factory):
    def kill_at(function, *arguments):
        script = f"""
import django, os; django.setup()
from survey.services.operations.backup import tables, writing
{function} = lambda *_: os.kill(os.getpid(), 9)
from tagrec_site.cli import main; main()"""
        env = site.env | {"DJANGO_SETTINGS_MODULE": "tagrec_site.settings"}
        assert subprocess.call([sys.executable, "-c", script, *arguments], env=env, cwd=CHECKOUT) == -9

    elsewhere = tmp_path_factory.mktemp("elsewhere")
    kill_at("writing._parts", "backup", elsewhere / "site.backup")
    assert list(elsewhere.iterdir())
    kill_at("tables.replace_rows", "restore", CHECKOUT / "tests" / "released" / "format-1.backup")
    assert not list(elsewhere.iterdir())
    assert list(site.data.glob("restore-*/upgrade.sqlite3"))
    site.start("worker")
    wait_for(lambda: not list(site.data.glob("restore-*")))
