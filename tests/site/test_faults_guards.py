"""What keeps a fault small. These need an exact order of events, so they run in one process."""

import errno
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import DatabaseError, connection
from django.utils import timezone

from survey import tasks
from survey.models import User
from survey.models.engine.results import StoredModel
from survey.models.engine.state import SiteState
from survey.services.engine import builds, changes, results, snapshot
from survey.services.engine.site import Site
from survey.services.operations import outages
from survey.services.operations.locks import exclusive
from tagrec_site import broker
from tests.site.test_broker import connect, send, take_all  # noqa: F401


def test_a_build_without_space_is_not_repeated_until_a_rest_has_passed(films, monkeypatch):
    old, attempts = builds.rebuild(), []

    def full(*_):
        attempts.append(1)
        raise OSError(errno.ENOSPC, "No space left on device")

    changes.catalogue_changed(at_once=False)
    SiteState.change(snapshot_seconds=0)
    monkeypatch.setattr(builds, "DEBOUNCE_SECONDS", 3600)
    with monkeypatch.context() as patch:
        patch.setattr(snapshot, "_save", full)
        for _ in range(4):
            assert Site.current().snapshot.folder == old.folder
        assert not builds.rebuild_if_due()
    assert len(attempts) == 2
    SiteState.change(build_tried_at=timezone.now() - builds.FIRST_PAUSE)
    assert builds.rebuild_if_due()


def test_a_model_saved_just_as_its_snapshot_is_replaced_still_serves(films, monkeypatch, settings):
    old, save = builds.rebuild(), snapshot._save

    def save_then_publish(*arguments):
        save(*arguments)
        monkeypatch.setattr(snapshot, "_save", save)
        builds.rebuild()

    monkeypatch.setattr(snapshot, "_save", save_then_publish)
    scores = old.model("weighted-tags").score(old.data.profiles)
    new = Site.current().snapshot
    assert [path.name for path in snapshot._path().iterdir()] == [new.folder] != [old.folder]
    assert scores == pytest.approx(new.model("weighted-tags").score(new.data.profiles))


def test_shards_of_a_superseded_or_outdated_snapshot_are_dropped(films):
    old, new = builds.rebuild(), builds.rebuild()
    everyone = list(User.objects.values_list("pk", flat=True))
    tasks.refresh_shard(everyone, old.number)
    changes.catalogue_changed(at_once=False)
    tasks.refresh_shard(everyone, new.number)
    assert not StoredModel.objects.exists()
    tasks.refresh_shard(everyone, builds.rebuild().number)
    assert not results.stale_users(SiteState.load().snapshot).exists()


def test_a_queue_that_nobody_reads_stops_growing(connect, monkeypatch):  # noqa: F811
    monkeypatch.setattr(broker, "MOST_WAITING", 3)
    send(connect, "work", range(10))
    assert take_all(connect, "work") == [0, 1, 2]
    send(connect, "work", [10])
    assert take_all(connect, "work") == [10]


def test_a_lock_that_keeps_no_file_still_excludes(settings, tmp_path):
    settings.DATA_DIR, counter = tmp_path, tmp_path / "counter"
    counter.write_text("0")

    def count(_):
        with exclusive("passing", keep_file=False):
            counter.write_text(str(int(counter.read_text()) + 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count, range(400)))
    assert counter.read_text() == "400" and not list((tmp_path / "locks").iterdir())


def test_a_bug_is_not_taken_for_an_outage(db):
    with pytest.raises(DatabaseError), outages.ignored(), connection.cursor() as cursor:
        cursor.execute("SELECT * FROM no_such_table")
    with pytest.raises(FileNotFoundError), outages.ignored():
        raise FileNotFoundError(errno.ENOENT, "No such file")
