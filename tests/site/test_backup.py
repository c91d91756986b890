import json
from urllib.parse import urlencode

from tests.site.installation import Visitor
from tests.site.services import Postgres, running

PASSWORD = "a long password"


def seen_by(rater):
    picks = [(entry["item"]["id"], round(entry["score"], 4)) for entry in rater.results("recommendations")]
    return rater.ratings(), picks, json.loads(rater.fetch("/api/v1/items/?q=the"))["results"]


def test_a_running_site_goes_to_postgresql_and_back_with_the_same_lists(site):
    site.run("import_data", "starter")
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
