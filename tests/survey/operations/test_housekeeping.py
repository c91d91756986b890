from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from survey.models import Attempt
from survey.services.operations.backup import back_up
from survey.services.operations.housekeeping import tidy
from survey.services.people import throttle


def test_expired_logins_and_attempts_go_and_current_ones_stay(db, client, rater):
    client.force_login(rater)
    past = timezone.now() - timedelta(minutes=throttle.WINDOW_MINUTES, seconds=1)
    Session.objects.create(session_key="expired", expire_date=past)
    old, recent = (Attempt.objects.create(client="c", target="t") for _ in range(2))
    Attempt.objects.filter(pk=old.pk).update(made=past)
    tidy()
    assert Session.objects.get().pk == client.session.session_key
    assert Attempt.objects.get() == recent
    with CaptureQueriesContext(connection) as queries:
        tidy()
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


@pytest.mark.django_db(transaction=True)
def test_a_running_backup_and_the_owners_folders_are_left_alone(films, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / "restore-20260101").mkdir()
    mine = [tmp_path / "restore-20260101" / "site.backup", tmp_path / "restore-me.backup"]
    for file in mine:
        file.write_text("mine")
    back_up(tmp_path / "site.backup", lambda *_: tidy())
    assert all(file.exists() for file in [*mine, tmp_path / "site.backup"])
