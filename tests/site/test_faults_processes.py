"""Each stack is started once, and must come through its faults one after another."""

import json
import shutil
import signal

import psutil
import pytest

from survey import tasks
from tagrec_site import workers
from tests.site.faults import IMPORTED, IMPORTED_FILMS, RATERS, Stage, kill, refusal
from tests.site.installation import Site
from tests.site.services import Postgres, Redis, running

PAGES = ["/films/", "/ratings/", "/recommendations/", "/model/", "/model/?support=30", "/api/v1/model/"]
needs_limits = pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux's prlimit")


def expect_unavailable(rater, film):
    status, headers, text = refusal(rater.rate, film, 3)
    assert (status, json.loads(text)["code"]) == (503, "unavailable") and headers["Retry-After"]


def interrupt_import(stage, fault):
    before, job = stage.imported(), stage.queue_import()
    stage.until(lambda: stage.using(f"job-{job}") and stage.job(job)[0] == "running")
    stage.until(lambda: stage.imported() > before)
    fault(job)
    stage.until(lambda: stage.job(job)[0] in ("done", "failed"))
    assert stage.job(job) == ("done", 2), "One attempt means that the fault missed."
    assert stage.imported() == before + IMPORTED


class OnEitherStack:
    @pytest.fixture(autouse=True)
    def promises(self, stage):
        yield
        stage.expect_recovery()

    def test_every_process_is_killed_during_ratings_and_a_publish(self, stage):
        with stage.crowd(4) as answers:
            with stage.holding("fit-hybrid"):
                stage.outdate_snapshot()
                stage.until(lambda: stage.using("snapshot", "fit-hybrid"))
                stage.kill_everything()
            assert len(stage.snapshots()) == 2
            stage.until(lambda: answers["no answer"])
            stage.start()
            stage.wait_for_more(answers)
        assert set(answers) == {200, "no answer"}

    def test_the_builder_is_killed_during_a_publish(self, stage):
        with stage.holding("fit-hybrid"):
            stage.outdate_snapshot()
            kill(stage.until(lambda: stage.using("snapshot", "fit-hybrid")))
            assert not stage.snapshot_is_current()

    def test_tasks_are_delivered_twice_and_out_of_order(self, stage):
        rater, before = stage.raters[0], stage.imported()
        old = stage.value("SELECT snapshot FROM survey_sitestate")
        stage.outdate_snapshot()
        stage.until(stage.snapshot_is_current)
        film, job = stage.rate(rater), stage.queue_import(raters=1)
        for _ in range(2):
            stage.send(tasks.run_job, job + 1)  # before its row exists
            stage.send(tasks.run_job, job)
            stage.send(tasks.refresh_shard, [rater.id], old)
            stage.send(tasks.refresh_rater, rater.id)
            stage.send(tasks.rebuild_snapshot)
            stage.until(lambda: stage.job(job)[0] == "done")
        stage.until(stage.is_idle)
        assert stage.job(job) == ("done", 1) and stage.imported() == before + IMPORTED_FILMS
        assert film not in rater.recommended()


class TestEmbedded(OnEitherStack):
    @pytest.fixture(scope="class")
    @classmethod
    def stage(cls, tmp_path_factory):
        site = Site(tmp_path_factory.mktemp("embedded"))
        try:
            yield Stage(site)
        finally:
            site.stop()

    @pytest.mark.parametrize("damage", ["overwritten", "cut short", "deleted"])
    def test_a_damaged_snapshot_is_replaced(self, stage, damage):
        rater = stage.raters[0]
        with stage.holding("snapshot"):
            damaged = stage.snapshot()
            for file in damaged.iterdir():
                with file.open("r+b") as contents:
                    contents.truncate(100) if damage == "cut short" else contents.write(b"\xff" * 4096)
            if damage == "deleted":
                shutil.rmtree(damaged.parent)
        if damage != "deleted":  # then nobody asks, and a worker must notice
            assert stage.rate(rater) not in rater.recommended() != []
        stage.until(lambda: stage.snapshot() != damaged)

    def test_long_jobs_do_not_hold_up_the_snapshot(self, stage):
        with stage.holding("import"):
            jobs = [stage.queue_import(raters=1) for _ in range(workers.JOBS_CONCURRENCY + 1)]
            stage.until(lambda: len(stage.using("import")) == workers.JOBS_CONCURRENCY)
            # As if builds were slow, which leaves them to the bulk workers.
            stage.site.query("UPDATE survey_sitestate SET snapshot_seconds = 100")
            stage.outdate_snapshot()
            stage.until(stage.snapshot_is_current)
            assert sorted(stage.job(job)[0] for job in jobs) == ["queued", "running", "running"]

    @needs_limits
    def test_with_no_room_for_a_snapshot_the_old_one_serves(self, stage):
        rater = stage.raters[0]
        with stage.holding("snapshot"):
            old, heard = stage.snapshot(), len(stage.log())
            stage.site.query("PRAGMA wal_checkpoint(TRUNCATE)")
            largest = max(file.stat().st_size for file in old.iterdir())
            stage.cap_files(largest - 4096)
        try:
            stage.outdate_snapshot()
            stage.until(lambda: "File too large" in stage.log()[heard:])
            stage.site.query("PRAGMA wal_checkpoint(TRUNCATE)")
            assert stage.rate(rater) not in rater.recommended() != []
            with stage.holding("snapshot"):
                assert stage.snapshots() == {old} and not stage.snapshot_is_current()
        finally:
            stage.cap_files(None)

    @needs_limits
    def test_on_a_full_disk_ratings_are_refused_and_pages_are_read(self, stage):
        rater, film = stage.raters[0], stage.films[-1]
        stage.rate(rater)
        stage.cap_files(1)
        try:
            expect_unavailable(rater, film)
            assert film not in rater.ratings()
            assert rater.recommended() and rater.results("recommendations", "?algorithm=weighted-tags")
            for page in [*PAGES, f"/films/{film}/"]:
                assert "password" not in rater.fetch(page), "It led to the login page."
        finally:
            stage.cap_files(None)

    def test_fifty_raters_during_an_import_whose_worker_is_killed(self, stage):
        with stage.crowd(RATERS) as answers:
            interrupt_import(stage, lambda job: kill(stage.using(f"job-{job}", "import")))
        assert set(answers) == {200}

    def test_every_process_is_killed_during_an_import(self, stage):
        interrupt_import(stage, lambda _: (stage.kill_everything(), stage.start()))


class TestPostgresAndRedis(OnEitherStack):
    @pytest.fixture(scope="class")
    @classmethod
    def stage(cls, tmp_path_factory):
        site = Site(tmp_path_factory.mktemp("scaled"))
        with running(Postgres) as postgres, running(Redis) as redis:
            site.env |= {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
            try:
                stage = Stage(site)
                stage.postgres, stage.redis = postgres, redis
                yield stage
            finally:
                site.stop()

    def test_redis_freezes_and_is_then_killed_with_its_messages(self, stage):
        rater, heard = stage.raters[-1], stage.parents[0].output
        with stage.crowd(4) as answers:
            stage.redis.process.freeze()
            try:
                stage.until(lambda: "The broker did not take" in stage.parents[0].output[len(heard) :])
                assert stage.rate(rater) not in rater.recommended() != []
            finally:
                stage.redis.process.stop(signal.SIGKILL)
                stage.wait_for_more(answers)
                stage.redis.start()
        assert set(answers) == {200}
        stage.site.wait_for_worker(f"rater{RATERS - 1}")

    def test_postgres_restarts_during_ratings_and_an_import(self, stage):
        rater = stage.raters[-1]

        def restart(job):
            stage.postgres.stop()
            try:
                expect_unavailable(rater, stage.films[-1])
                status, _, page = refusal(rater.fetch, "/recommendations/")
                assert status == 503 and "database is away" in page
                assert refusal(rater.fetch, "/healthz")[0] == 503
                stage.until(lambda: answers[503] and not stage.using(f"job-{job}"))
            finally:
                stage.postgres.start()

        with stage.crowd(4) as answers:
            interrupt_import(stage, restart)
            stage.wait_for_more(answers)
        assert set(answers) == {200, 503}

    def test_a_worker_is_killed_during_an_import(self, stage):
        interrupt_import(stage, lambda job: kill(stage.using(f"job-{job}", "import")))
