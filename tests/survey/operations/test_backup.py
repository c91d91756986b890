import json
import random
import shutil
import sys
import threading
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile
from django.db import connection
from django.db.migrations.loader import MigrationLoader

import survey.migrations
from recommender.errors import InputError
from survey.models import Item, Job, Poster, Rating, Revocation, User
from survey.models.engine.state import SiteState
from survey.services.operations.backup import back_up, restore, restoring, tables
from survey.services.operations.locks import exclusive
from survey.services.people import roles

pytestmark = pytest.mark.django_db(transaction=True)
STAMPS = {"version", "built_snapshot"}


def contents():
    return {
        label: list(model._base_manager.order_by("pk").values(*sorted(set(tables.fields(model)) - STAMPS)))
        for label, model in tables.backed_up(apps).items()
        if model not in (SiteState, Revocation)
    }


@pytest.fixture
def backup(films, rater, tmp_path, settings):
    settings.MEDIA_ROOT = tmp_path / "files"
    roles.create_editors_group()
    roles.set_role(rater, roles.Role.EDITOR)
    Poster.objects.create(item=films[1], webp=bytes(range(256)))
    rater.seen.create(item=films[2], added_by_imports=[3])
    LogEntry.objects.log_actions(rater.pk, [films[1]], 1)
    job = Job(kind="export_data", status=Job.Status.DONE, result={"é\t\\": [1.5, None]})
    job.upload.save("upload", ContentFile(b"kept"))
    back_up(tmp_path / "site.backup")
    return tmp_path / "site.backup"


def edited(path, member, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(path.with_suffix(".edited"), "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, json.dumps(change(json.loads(data))) if name == member else data)
    return path.with_suffix(".edited")


def test_rows_and_uploads_come_back_and_later_ones_go(backup, rater, client):
    before = contents()
    assert backup.stat().st_mode & 0o777 == 0o600
    client.force_login(rater)
    Job.objects.all().delete()
    later = Job(kind="export_data")
    later.upload.save("upload", ContentFile(b"later"))
    Item.objects.first().delete()
    with pytest.raises(InputError, match="--replace"):
        restore(backup)

    restore(backup, replace=True)
    assert contents() == before
    assert Path(Job.objects.get().upload.path).read_bytes() == b"kept"
    assert not Path(later.upload.path).exists()
    assert client.get("/account/").status_code == 302
    assert client.login(username="rater", password="a long password")


def test_permissions_and_history_follow_names_rather_than_numbers(backup):
    ContentType.objects.all().delete()
    ContentType.objects.clear_cache()
    roles.create_editors_group()
    numbers = set(Permission.objects.values_list("pk", "codename"))
    restore(backup, replace=True)
    editor = User.objects.get(username="rater")
    assert editor.has_perm("survey.change_item") and not editor.has_perm("survey.change_user")
    assert LogEntry.objects.get().get_edited_object().title == "1"
    assert numbers <= set(Permission.objects.values_list("pk", "codename"))


def test_a_backup_holds_one_moment_and_keeps_no_writer_waiting(backup):
    before, writers = contents(), []

    def delete_ratings():
        Rating.objects.all().delete()
        connection.close()

    def write_meanwhile(*_):
        if not writers:
            writers.append(threading.Thread(target=delete_ratings))
            writers[0].start()
            writers[0].join(20)
            assert not writers[0].is_alive()

    back_up(backup, write_meanwhile)
    assert not Rating.objects.exists()
    restore(backup, replace=True)
    assert contents() == before


def test_an_interrupted_backup_leaves_the_last_one_and_other_files_are_not_overwritten(backup, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = backup.read_bytes(), set(tmp_path.iterdir())
    with pytest.raises(KeyboardInterrupt):
        back_up(backup, interrupt)
    assert (backup.read_bytes(), set(tmp_path.iterdir())) == before
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="exists and is not a backup"):
        back_up(tmp_path / "notes")


def test_a_running_job_holds_a_restore_off_and_is_not_run_again_by_one(backup, monkeypatch):
    monkeypatch.setattr(restoring, "PATIENCE_SECONDS", 0.2)
    job = Job.objects.create(kind="mail_reminders", status=Job.Status.RUNNING)
    back_up(backup)
    with exclusive(f"job-{job.pk}"), pytest.raises(InputError, match="job is running"):
        restore(backup, replace=True)
    restore(backup, replace=True)
    assert Job.objects.get(pk=job.pk).status == Job.Status.FAILED


def test_a_later_release_migrates_the_rows(backup, tmp_path, settings, monkeypatch):
    (last,) = MigrationLoader(None).graph.leaf_nodes("survey")
    shutil.copytree(Path(survey.migrations.__file__).parent, tmp_path / "later_release")
    (tmp_path / "later_release" / "9999_later.py").write_text(
        "from django.db import migrations\n"
        "def rename(apps, editor):\n"
        "    apps.get_model('survey', 'User').objects.update(first_name='migrated')\n"
        "class Migration(migrations.Migration):\n"
        f"    dependencies = [{last!r}]\n"
        "    operations = [migrations.RunPython(rename)]\n"
    )
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    settings.MIGRATION_MODULES = {"survey": "later_release"}
    ratings = contents()["survey.rating"]
    Rating.objects.all().delete()
    restore(backup, replace=True)
    assert set(User.objects.values_list("first_name", flat=True)) == {"migrated"}
    assert contents()["survey.rating"] == ratings
    assert Path(Job.objects.get().upload.path).read_bytes() == b"kept"


def test_a_wrong_file_is_refused_with_its_cause_and_changes_nothing(backup):
    Rating.objects.first().delete()
    before, ratings = contents(), "tables/survey.rating/0.json"
    for member, change, cause in [
        ("manifest.json", lambda old: old | {"version": 2}, "newer release.*version 2"),
        ("manifest.json", lambda old: old | {"migrations": [["survey", "9999_x"]]}, "newer release.*9999_x"),
        ("manifest.json", lambda old: {"name": "an app"}, "not a tagrec backup"),
        ("manifest.json", lambda old: old | {"files": ["../outside"]}, "no name for an uploaded file"),
        (ratings, lambda rows: rows[1:], "damaged.*survey.rating"),
        (ratings, lambda rows: [[row[0], 10**6 + row[1], *row[2:]] for row in rows], "cannot take"),
    ]:
        with pytest.raises(InputError, match=cause):
            restore(edited(backup, member, change), replace=True)
    backup.write_bytes(backup.read_bytes()[:-100])
    with pytest.raises(InputError, match="cut short"):
        restore(backup, replace=True)
    assert contents() == before


def test_any_damaged_byte_gives_the_same_data_or_an_input_error(backup):
    before, whole, chance, refused = contents(), backup.read_bytes(), random.Random(0), 0
    for _ in range(30):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[chance.randrange(len(whole))] = chance.randrange(256)
        backup.write_bytes(damaged)
        try:
            restore(backup, replace=True)
        except InputError:
            refused += 1
    assert refused and contents() == before


def test_any_wrong_value_gives_a_result_or_an_input_error(backup):
    chance, refused = random.Random(0), 0

    def spoil(value):
        if not (value and isinstance(value, list | dict)):
            return chance.choice([None, -1, 2**70, 0.3, "x", "\ud800", [], {"a": 1}, True])
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = spoil(value[key] if chance.random() < 0.9 else None)
        return value

    with zipfile.ZipFile(backup) as members:
        names = [name for name in members.namelist() if name.endswith(".json")]
    for name in names * 2:
        try:
            assert (
                restore(edited(backup, name, spoil), replace=True).rows["survey.item"] == Item.objects.count()
            )
        except InputError:
            refused += 1
    assert refused
