from datetime import timedelta

import pytest
from django.db.models import F

from survey import tasks
from survey.models.engine.state import SiteState
from survey.services.engine import builds, changes, site_data
from survey.services.operations import queue
from survey.services.ratings import saving


class Killed(BaseException):
    """Like the system's kill, it leaves the build no chance to record anything."""


@pytest.fixture(params=[MemoryError, Killed])
def attempts(request, films, monkeypatch):
    """Counts the builds, which all fail from now on."""
    builds.rebuild()
    changes.catalogue_changed()
    made = []

    def fail():
        made.append(1)
        raise request.param

    monkeypatch.setattr(site_data, "read_site", fail)
    monkeypatch.setattr(
        queue, "send", lambda task, *_: task == "rebuild_snapshot" and tasks.rebuild_snapshot()
    )
    return made


def sweep(seconds_later=0):
    SiteState.change(build_tried_at=F("build_tried_at") - timedelta(seconds=seconds_later))
    try:
        tasks.sweep()
    except (MemoryError, Killed):
        return "failed"
    return "rested"


def test_pauses_double_the_admin_is_told_and_a_success_clears_it(attempts, admin_client, monkeypatch):
    tried = [sweep(later) for later in (0, 0, 0, 11, 11, 11)]
    assert tried == ["failed", "failed", "rested", "failed", "rested", "failed"] and len(attempts) == 4
    assert admin_client.get("/healthz").json() == {"status": "the models cannot be rebuilt"}
    page = admin_client.get("/admin/").text
    assert "cannot be rebuilt" in page and "memory" in page and "next attempt" in page
    assert "tagrec_snapshot_failing 1.0" in admin_client.get("/metrics").text

    monkeypatch.undo()
    builds.rebuild()
    assert admin_client.get("/healthz").json() == {"status": "ok"}
    assert "cannot be rebuilt" not in admin_client.get("/admin/").text


def test_readers_keep_the_old_snapshot_and_start_no_builds(attempts, api, rater, films):
    sweep(), sweep()
    saving.rate(rater, films[1], 5)
    listed = [entry["item"]["id"] for entry in api.get("/api/v1/recommendations/").json()["results"]]
    assert listed and films[1].pk not in listed
    SiteState.change(snapshot_folder="gone")
    api.raise_request_exception = False
    assert api.get("/api/v1/recommendations/").status_code == 503 and len(attempts) == 2
