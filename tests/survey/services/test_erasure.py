from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.db import connection

from survey.models import SiteState, StoredModel, StoredPatterns, Tag, User
from survey.services import accounts, jobs, ratings, refresh, snapshots, tags, taste

pytestmark = pytest.mark.django_db(transaction=True)
MARK = "zanzibar"


@pytest.fixture
def leaver(example_user, films, client):
    """A twin of the example's first rater, with MARK in all that they wrote. No worker runs."""
    user = User.objects.create_user(MARK, f"{MARK}@example.test", public_name=MARK)
    for rating in example_user(1).ratings.all():
        ratings.rate(user, rating.item, rating.stars)
    tags.add(user, films[1], f"{MARK} tag")
    tags.add(user, films[1], f"{MARK} approved")
    tags.review(Tag.objects.filter(name__endswith="approved"), Tag.Status.APPROVED)
    jobs.start("any", user, upload=ContentFile(MARK.encode() * 5000, MARK), arguments={"long": MARK * 5000})
    accounts.issue_token(user, MARK)
    client.force_login(user)
    refresh.rebuild_everything()
    assert MARK in str(taste.describe(example_user(1))["positive"]["neighbours"])
    return user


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
    assert tables_with(MARK) == tables_with(session) == set()
    assert files_with(MARK, settings.DATA_DIR) == set()
    assert leaver.pk not in neighbours() and not StoredPatterns.objects.exists()
    assert leaver.pk not in snapshots.published(SiteState.load()).data.user_ids


def test_work_that_was_under_way_cannot_write_them_back(leaver, example_user, settings):
    old, reader = snapshots.published(SiteState.load()), example_user(1)
    models, patterns = list(StoredModel.objects.all()), StoredPatterns.objects.get(user=reader)
    accounts.leave(leaver)
    assert refresh.store(models, []) == 0
    taste._store(reader, patterns.support, patterns.snapshot, patterns.classes)
    assert not StoredPatterns.objects.exists()
    old.model("popular")
    assert not (settings.DATA_DIR / "snapshots" / old.folder).exists()
    assert refresh.refresh([reader.pk]) == 1


def test_the_old_snapshot_goes_even_if_no_new_one_can_be_built(leaver, settings, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(snapshots.site_data, "read_site", lambda: 1 / 0)
        accounts.leave(leaver)
    assert files_with(MARK, settings.DATA_DIR / "snapshots") == neighbours() == set()
    assert refresh.refresh(User.objects.values_list("pk", flat=True)) == User.objects.count()
