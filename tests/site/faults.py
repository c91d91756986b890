"""A running site with raters on it, and the means to hurt it at a chosen moment."""

import fcntl
import json
import subprocess
import sys
import threading
import uuid
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPException
from urllib.error import HTTPError

import psutil
import redis
from celery import Celery

from survey import tasks
from tests.site.installation import CHECKOUT, Visitor
from tests.site.processes import PATIENCE_SECONDS, is_alive, spare_port, wait_for

RATERS = 50
ACCOUNTS = f"""
import django
django.setup()
from django.test import Client
from survey.models import User
from survey.services.people.accounts import issue_token
for number in range({RATERS}):
    user, client = User.objects.create_user(f"rater{{number}}"), Client()
    client.force_login(user)
    print(user.pk, issue_token(user), client.session.session_key)
"""
IMPORTED_RATERS, IMPORTED_FILMS = 400, 300
IMPORTED = IMPORTED_RATERS * IMPORTED_FILMS


class Rater(Visitor):
    """Remembers which ratings were acknowledged."""

    def __init__(self, address, user_id, token, session):
        super().__init__(address, token)
        self.id, self.acknowledged, self.given = int(user_id), {}, 0
        self.headers["Cookie"] = f"sessionid={session}"

    def rate(self, item, stars):
        earlier = self.acknowledged.get(item, {None})
        self.acknowledged[item] = earlier | {stars}  # without an answer, either is right
        super().rate(item, stars)
        self.acknowledged[item] = {stars}


class Stage:
    def __init__(self, site):
        self.site, self.port = site, spare_port()
        site.begin_with("import_data", "starter")
        accounts = subprocess.check_output(
            [sys.executable, "-c", ACCOUNTS],
            env=site.env | {"DJANGO_SETTINGS_MODULE": "tagrec_site.settings"},
            cwd=CHECKOUT,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        self.raters = [Rater(f"http://127.0.0.1:{self.port}", *row.split()) for row in accounts.splitlines()]
        self.films = [film for (film,) in site.query("SELECT id FROM survey_item ORDER BY id")]
        self.start()
        self.until(self.snapshot_is_current)

    def start(self):
        self.parents = [self.site.start("serve", "--port", self.port)]
        if "REDIS_URL" in self.site.env:
            self.parents.append(self.site.start("worker"))

    def family(self):
        return [child for parent in self.parents for child in parent.children(recursive=True)]

    def kill_everything(self):
        family = self.family()
        for parent in self.parents:
            parent.freeze()  # or it would replace the first to die
        kill(family)
        for parent in self.parents:
            parent.popen.kill()
            parent.popen.wait()

    def log(self):
        return "".join(process.output for process in self.site.processes)

    def until(self, condition):
        return wait_for(condition, lambda: self.log()[-4000:])

    def value(self, sql):
        return self.site.query(sql)[0][0]

    def send(self, task, *arguments):
        """Put a message on the site's broker."""
        with Celery(broker=self.site.env.get("REDIS_URL", "filesystem://"), set_as_current=False) as app:
            if "REDIS_URL" not in self.site.env:
                app.conf.broker_transport = "tagrec_site.broker:Transport"
                app.conf.broker_transport_options = {"folder": self.site.data / "queue"}
            with app.connection_for_write(app.conf.broker_url) as connection:
                app.send_task(task.name, arguments, connection=connection, **tasks.route(task.name))

    def is_idle(self):
        """Whether every message has been taken."""
        if url := self.site.env.get("REDIS_URL"):
            with redis.Redis.from_url(url) as client:
                return not client.exists(tasks.RATERS_QUEUE, tasks.BULK_QUEUE, tasks.JOBS_QUEUE)
        return not list((self.site.data / "queue").glob("*/*.msg"))

    # Ratings

    def rate(self, rater):
        """Each rating differs from that person's last one of the film, so that a lost one shows."""
        rater.given += 1
        film = self.films[(rater.id + rater.given % 41) % len(self.films)]
        rater.rate(film, 0.5 + rater.given % 10 / 2)
        return film

    @contextmanager
    def crowd(self, size):
        """People rate without pause. Yields a count of each HTTP status, and of "no answer"."""
        answers, counting, finished = Counter(), threading.Lock(), threading.Event()

        def keep_rating(rater):
            while not finished.is_set():
                try:
                    self.rate(rater)
                    answer = 200
                except HTTPError as refusal:
                    answer = refusal.code
                except (OSError, HTTPException):
                    answer = "no answer"
                with counting:
                    answers[answer] += 1
                finished.wait(size / 100)

        with ThreadPoolExecutor(size) as pool:
            threads = [pool.submit(keep_rating, rater) for rater in self.raters[:size]]
            try:
                self.wait_for_more(answers, size)
                yield answers
            finally:
                finished.set()
        for thread in threads:
            thread.result()

    def wait_for_more(self, answers, count=5):
        enough = answers[200] + count
        self.until(lambda: answers[200] >= enough)

    # Snapshots and jobs

    def snapshot(self):
        return self.site.data / "snapshots" / self.value("SELECT snapshot_folder FROM survey_sitestate")

    def snapshots(self):
        return set((self.site.data / "snapshots").iterdir())

    def outdate_snapshot(self):
        self.site.query("UPDATE survey_sitestate SET catalogue_changes = catalogue_changes + 1")
        self.send(tasks.rebuild_snapshot)

    def snapshot_is_current(self):
        return self.value("SELECT catalogue_changes = snapshot_catalogue_changes FROM survey_sitestate")

    def queue_import(self, raters=IMPORTED_RATERS):
        """As after an admin's confirmation. Its raters are new, and each rates the same films."""
        name = uuid.uuid4().hex
        films = range(1, IMPORTED_FILMS + 1)
        movies = "".join(f"{film},Film {film} (2000),Drama\n" for film in films)
        first = 1000 * self.value("SELECT count(*) FROM survey_job")
        ratings = "".join(
            f"{first + rater},{film},{1 + (rater * film + rater // 7) % 5},{10**9 + first + rater}\n"
            for rater in range(1, raters + 1)
            for film in films
        )
        (self.site.data / "files" / "jobs").mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(self.site.data / "files" / "jobs" / name, "w") as upload:
            upload.writestr("movies.csv", "movieId,title,genres\n" + movies)
            upload.writestr("ratings.csv", "userId,movieId,rating,timestamp\n" + ratings)
        job = self.value(
            f"""INSERT INTO survey_job (kind, arguments, upload, upload_name, status, attempts, step, percent,
                                        result, error, created)
                VALUES ('import_data', '{json.dumps({"name": name, "with_raters": True})}', 'jobs/{name}', '',
                        'queued', 0, '', 0, '{{}}', '', CURRENT_TIMESTAMP) RETURNING id"""
        )
        self.send(tasks.run_job, job)
        return job

    def job(self, job):
        return self.site.query(f"SELECT status, attempts FROM survey_job WHERE id = {job}")[0]

    def imported(self):
        own = ", ".join(str(rater.id) for rater in self.raters)
        return self.value(f"SELECT count(*) FROM survey_rating WHERE user_id NOT IN ({own})")

    # Locks and space

    @contextmanager
    def holding(self, lock):
        """Take one of the site's locks, so that whatever needs it stands still there."""
        with (self.site.data / "locks" / lock).open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def using(self, *locks):
        """The processes that hold, or wait for, all of these locks."""
        paths, found = {str((self.site.data / "locks" / lock).resolve()) for lock in locks}, []
        for process in self.family():
            with suppress(psutil.NoSuchProcess, OSError):
                if paths <= {file.path for file in process.open_files()}:
                    found.append(process)
        return found

    def cap_files(self, size):
        """No process of the site can write a file beyond that size. None lifts the cap."""
        usual, most = psutil.Process().rlimit(psutil.RLIMIT_FSIZE)
        for process in self.family():
            process.rlimit(psutil.RLIMIT_FSIZE, (size or usual, most))

    # The promises

    def expect_recovery(self):
        """With no help from the test: it sends no message here, and asks for no list until the end."""
        self.until(lambda: not self.site.query("SELECT 1 FROM survey_job WHERE finished IS NULL"))
        self.until(lambda: self.snapshot_is_current() and self.snapshots() == {self.snapshot()})
        rater = self.raters[0]
        film = self.rate(rater)
        self.site.wait_for_worker("rater0")
        assert film not in rater.recommended() != []
        self.expect_ratings_kept()
        assert not self.site.query("SELECT error FROM survey_job WHERE status = 'failed'")
        self.until(lambda: not list((self.site.data / "locks").glob("job-*")))
        assert "database is locked" not in self.log()
        assert "Traceback" not in self.log(), self.log()

    def expect_ratings_kept(self):
        own = ", ".join(str(rater.id) for rater in self.raters)
        rows = self.site.query(f"SELECT user_id, item_id, stars FROM survey_rating WHERE user_id IN ({own})")
        stored = {(user, film): stars for user, film, stars in rows}
        for rater in self.raters:
            for film, allowed in rater.acknowledged.items():
                assert stored.get((rater.id, film)) in allowed, (rater.id, film, allowed)


def kill(processes):
    assert processes, "The fault missed."
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not any(map(is_alive, processes)))


def refusal(request, *arguments):
    """The status, headers and text of a request that must fail."""
    try:
        request(*arguments)
    except HTTPError as error:
        return error.code, error.headers, error.read().decode()
    raise AssertionError("The request succeeded.")
