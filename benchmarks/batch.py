"""`import_data` beside a bulk load, `rebuild` beside LensKit, and the gain from a second worker."""

import argparse
import csv
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from time import perf_counter, sleep

import psycopg

sys.path.insert(0, str(Path(__file__).parents[1]))  # the tests know how to start a site and its services

from tests.site.installation import Site
from tests.site.services import Postgres, Redis, running

COLUMNS = "survey_rating (user_id, item_id, stars, timestamp)"
STALE = "SELECT COUNT(*) FROM survey_user WHERE built_snapshot = 0"
LONGEST_SECONDS = 3600


def timed(site: Site, *arguments: object) -> tuple[float, float]:
    """The whole command's seconds and peak GiB."""
    began = perf_counter()
    process = subprocess.Popen([*site.program, *map(str, arguments)], env=site.env, stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"tagrec {arguments[0]} failed")
    return perf_counter() - began, usage.ru_maxrss / 2**20


def connect(site: Site) -> sqlite3.Connection | psycopg.Connection:
    url = site.env.get("DATABASE_URL")
    return psycopg.connect(url) if url else sqlite3.connect(site.data / "tagrec.sqlite3", timeout=60)


def bulk_load(site: Site) -> float:
    """Seconds to put the site's ratings back into their emptied table from a CSV file, in one transaction."""
    with closing(connect(site)) as db, tempfile.TemporaryFile("w+", newline="") as file:
        csv.writer(file).writerows(db.execute("SELECT user_id, item_id, stars, timestamp FROM survey_rating"))
        db.execute(
            "TRUNCATE survey_rating" if isinstance(db, psycopg.Connection) else "DELETE FROM survey_rating"
        )
        db.commit()
        file.seek(0)
        began = perf_counter()
        if isinstance(db, psycopg.Connection):
            with db.cursor().copy(f"COPY {COLUMNS} FROM STDIN (FORMAT csv)") as copy:
                while text := file.read(2**20):
                    copy.write(text)
        else:
            db.executemany(f"INSERT INTO {COLUMNS} VALUES (?, ?, ?, ?)", csv.reader(file))
        db.commit()
        return perf_counter() - began


def fan_out(site: Site, workers: int) -> float:
    """Seconds for that many workers of one process each to store everyone's models and lists."""
    started = [site.start("worker", "--concurrency", 1) for _ in range(workers)]
    with closing(connect(site)) as db:
        db.execute("UPDATE survey_user SET built_snapshot = 0")
        db.execute("UPDATE survey_sitestate SET refresh_seen_at = NULL")
        db.commit()
    began, deadline = None, perf_counter() + LONGEST_SECONDS
    while site.query(STALE)[0][0] and perf_counter() < deadline:
        # The clock starts when a sweep has queued the shards.
        if began is None and site.query("SELECT refresh_seen_at FROM survey_sitestate")[0][0]:
            began = perf_counter()
        sleep(0.1)
    seconds = perf_counter() - (began or float("nan"))
    for worker in started:
        worker.stop()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder in the MovieLens layout")
    parser.add_argument("--stack", choices=["embedded", "postgres"], default="embedded")
    parser.add_argument("--lenskit", metavar="PYTHON", help="the Python of an environment that has LensKit")
    given = parser.parse_args()
    with ExitStack() as stack:
        site = Site(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(site.stop)
        if given.stack == "postgres":
            site.env["DATABASE_URL"] = stack.enter_context(running(Postgres)).url
            site.env["REDIS_URL"] = stack.enter_context(running(Redis)).url
        site.run("migrate")
        ours, peak = timed(site, "import_data", given.data.resolve(), "--films=all", "--raters=all")
        theirs = bulk_load(site)
        print(
            f"import_data: {ours:.1f} s, {peak:.2f} GiB; bulk load {theirs:.1f} s; ratio {ours / theirs:.1f}",
            flush=True,
        )
        for title in ("rebuild, with tuning", "rebuild"):
            print("{}: {:.1f} s, {:.2f} GiB".format(title, *timed(site, "rebuild")), flush=True)
        if given.lenskit:
            peer = [given.lenskit, Path(__file__).with_name("lenskit_peer.py"), given.data]
            print(f"LensKit's EASE, fit and batch alone: {float(subprocess.check_output(peer)):.1f} s")
        if given.stack == "postgres":
            one, two = fan_out(site, 1), fan_out(site, 2)
            print(f"Everyone's shards: one worker {one:.1f} s, two {two:.1f} s; speed-up {one / two:.2f}")


if __name__ == "__main__":
    main()
