import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.db import connection

from survey.models import Invitation, Job, Tag, User
from survey.models.engine.results import StoredModel, StoredPatterns
from survey.models.engine.state import SiteState
from survey.services.engine import builds, results, schedule
from survey.services.engine.site import Site
from survey.services.operations import jobs
from survey.services.people import accounts, invitations
from survey.services.people.contacts import Contact
from survey.services.ratings import own_tags, saving
from survey.services.taste import user_models

pytestmark = pytest.mark.django_db(transaction=True)
MARK = "zanzibar"


@pytest.fixture
def leaver(example_user, films, client):
    """A twin of the example's first rater, with MARK in all that they wrote. No worker runs."""
    user = User.objects.create_user(MARK, f"{MARK}@example.test", public_name=MARK, shares_ratings=True)
    for rating in example_user(1).ratings.all():
        saving.rate(user, rating.item, rating.stars)
    own_tags.add(user, films[1], f"{MARK} tag")
    own_tags.add(user, films[1], f"{MARK} approved")
    own_tags.review(Tag.objects.filter(name__endswith="approved"), Tag.Status.APPROVED)
    jobs.start("any", user, upload=ContentFile(MARK.encode() * 5000, MARK), arguments={"long": MARK * 5000})
    accounts.issue_token(user, MARK)
    client.force_login(user)
    schedule.rebuild_everything()
    assert MARK in str(user_models.describe(Site.current(), example_user(1))["positive"]["neighbours"])
    return user


def finish():
    """What a worker does next."""
    jobs.run(Job.objects.get(kind="finish_erasure").pk)


def tables_with(text):
    with connection.cursor() as cursor:
        return {
            table
            for table in connection.introspection.table_names()
            if (cursor.execute(f'SELECT * FROM "{table}"'), text in str(cursor.fetchall()))[1]
        }


def files_with(text, folder):
    return {path for path in Path(folder).rglob("*") if path.is_file() and text.encode() in path.read_bytes()}


def neighbours():
    return {
        pk
        for model in StoredModel.objects.all()
        for side in model.neighbours.values()
        for pk in side["users"]
    }


def test_nothing_of_them_stays_in_tables_or_files(leaver, settings, client):
    assert leaver.pk in neighbours() and "survey_tag" in tables_with(MARK)
    assert files_with(MARK, settings.DATA_DIR / "snapshots") and files_with(MARK, settings.MEDIA_ROOT)
    session = client.session.session_key
    accounts.leave(leaver)
    assert tables_with(MARK) <= {"survey_storedpatterns", "survey_storedmodel"} and not tables_with(session)
    finish()
    assert tables_with(MARK) == set()
    assert files_with(MARK, settings.DATA_DIR) == set()
    assert leaver.pk not in neighbours() and not StoredPatterns.objects.exists()
    assert leaver.pk not in builds.published(SiteState.load()).data.user_ids


def test_work_that_was_under_way_cannot_write_them_back(leaver, example_user, settings):
    old, reader = Site.current(), example_user(1)
    models, patterns = list(StoredModel.objects.all()), StoredPatterns.objects.get(user=reader)
    accounts.leave(leaver)
    finish()
    assert results.store(models, []) == 0
    results.store_patterns(old, reader, patterns.support, patterns.classes)
    assert not StoredPatterns.objects.exists()
    old.snapshot.model("popular")
    assert not (settings.DATA_DIR / "snapshots" / old.snapshot.folder).exists()
    assert results.refresh([reader.pk]) == 1


def test_the_old_snapshot_goes_even_if_no_new_one_can_be_built(leaver, settings, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(builds.site_data, "read_site", lambda: 1 / 0)
        accounts.leave(leaver)
        finish()
    assert files_with(MARK, settings.DATA_DIR / "snapshots") == neighbours() == set()
    assert results.refresh(User.objects.values_list("pk", flat=True)) == User.objects.count()


def test_the_request_builds_nothing_yet_they_are_nobodys_neighbour(leaver, example_user):
    SiteState.change(snapshot_seconds=60)
    snapshot = SiteState.load().snapshot
    accounts.leave(leaver)
    assert MARK not in str(user_models.describe(Site.current(), example_user(1))["positive"]["neighbours"])
    assert SiteState.load().snapshot == snapshot


def test_a_long_reader_does_not_make_the_erasure_block_writers(leaver, monkeypatch):
    """Only SQLite has a log to empty. A writer that never waits gets in between two attempts."""
    accounts.leave(leaver)
    if connection.vendor != "sqlite":
        return finish()
    path, written = connection.settings_dict["NAME"], []
    with closing(sqlite3.connect(path)) as reader, closing(sqlite3.connect(path, timeout=0)) as writer:
        reader.execute("BEGIN").execute("SELECT * FROM survey_rating").fetchone()

        def meanwhile(seconds):
            with writer:
                written.append(writer.execute("UPDATE survey_rating SET stars = 3").rowcount)
            reader.rollback()

        monkeypatch.setattr("survey.services.people.erasure.time.sleep", meanwhile)
        finish()
    assert written and Path(f"{path}-wal").stat().st_size < 50_000


def test_invitations_go_only_if_the_address_is_known_to_be_theirs(rater):
    User.objects.filter(pk=rater.pk).update(email="typed@example.test")
    (used,) = invitations.invite([Contact("", "proven@example.test")], None)
    invitations.accept(used, rater)
    for address in ("typed@example.test", "proven@example.test"):
        invitations.invite([Contact("", address)], None, next_url="/films/")
    accounts.leave(rater)
    assert list(Invitation.objects.values_list("email", flat=True)) == ["typed@example.test"]
