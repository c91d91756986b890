import io
import zipfile
from pathlib import Path

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.utils import timezone

from survey.models import Item, Job, Rating, Tag, Tagging, User
from survey.services.catalogue.data_sets import raters, uploads
from survey.services.operations import jobs

UPLOAD = "/admin/survey/item/upload/"
FILES = {
    "movies.csv": "movieId,title,genres\n1,Heat (1995),Crime\n2,Alien (1979),Horror|Sci-Fi\n",
    "ratings.csv": "userId,movieId,rating\n1,1,4\n1,2,5\n2,1,3\n",
    "tags.csv": "userId,movieId,tag\n1,1,heist\n",
}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return {"set.zip": packed.getvalue()}


def post(client, files):
    chosen = [
        SimpleUploadedFile(name, t if isinstance(t, bytes) else t.encode()) for name, t in files.items()
    ]
    return client.post(UPLOAD, {"files": chosen})


def work():
    job = Job.objects.latest("pk")
    jobs.run(job.pk)
    job.refresh_from_db()
    return job


@pytest.mark.parametrize("pack", [dict, zipped])
def test_preview_writes_nothing_and_foretells_the_report(admin_client, pack, scores, rater):
    Item.objects.create(title="Heat", year=1995)
    page = post(admin_client, pack(FILES)).url
    path = Path(work().upload.path)
    assert b"Alien (1979)" in admin_client.get(page + "?confirm=1").content
    assert (Item.objects.count(), Tag.objects.count(), Rating.objects.count()) == (1, 0, 0)
    admin_client.post(page, {"confirm": "1"})
    result = work().result
    expected = {"films": 1, "films_matched": 1, "film_tags": 3, "raters": 2, "ratings": 3, "taggings": 1}
    expected["shelf_notes"] = 0
    assert result["counts"] == result["report"] == expected
    assert not path.exists()
    assert set(scores(rater)) == {"Heat", "Alien"}
    post(admin_client, pack(FILES))
    assert work().result["counts"] == dict.fromkeys(expected, 0) | {"films_matched": 2}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (FILES | {"ratings.csv": "userId,movieId,rating\n1,1,7\n"}, b"ratings.csv, line 2: rating"),
        ({"notes.txt": "x"}, b"The upload has no movies.csv"),
    ],
)
def test_bad_file_is_named_and_deleted(admin_client, files, cause):
    page = post(admin_client, files).url
    path = Path(Job.objects.get().upload.path)
    work()
    assert cause in admin_client.get(page).content
    admin_client.post(page, {"confirm": "1"})
    assert (work().kind, path.exists(), Item.objects.exists()) == (uploads.PREVIEW, False, False)


@pytest.mark.parametrize(("choice", "stars"), [("1", [2, 3, 3, 3, 3, 3, 3, 3]), ("update", [2, 3, 3, 3])])
def test_the_preview_asks_about_raters_who_resemble_earlier_ones(admin_client, choice, stars):
    ratings = "userId,movieId,rating\n1,1,3\n1,2,3\n2,1,3\n2,2,"
    page = post(admin_client, zipped(FILES | {"ratings.csv": ratings + "3"})).url
    work()
    admin_client.post(page, {"confirm": "1"})
    work()
    long_tag = {"keywords.csv": "movieId,tag\n1," + "x" * 201}
    page = post(admin_client, zipped(FILES | long_tag | {"ratings.csv": ratings + "2"})).url
    work()
    shown = admin_client.get(page).text
    assert "Are they the same people?" in shown and "Skipped 1 of the tag cells" in shown
    for sent in (choice, "update"):  # the second is from a stale tab
        admin_client.post(page, {"confirm": sent})
    result = work().result
    assert result["counts"] == result["report"]
    assert sorted(Rating.objects.values_list("stars", flat=True)) == stars


def test_unusable_uploads_are_refused_at_once(admin_client, monkeypatch):
    assert b"not a complete zip" in post(admin_client, {"a.zip": "x"}).content
    assert b"zip by itself" in post(admin_client, FILES | zipped(FILES)).content
    monkeypatch.setattr(uploads, "MOST_MEGABYTES", 0)
    assert b"The limit is" in post(admin_client, FILES).content
    assert not Job.objects.exists()


def test_interrupted_import_resumes(admin_client, monkeypatch):
    def stop(*_):
        raise OperationalError

    page = post(admin_client, FILES).url
    job = work()
    admin_client.post(page, {"confirm": "1"})
    with monkeypatch.context() as patch, pytest.raises(OperationalError):
        patch.setattr(raters, "new_taggings", stop)
        work()
    assert jobs.unattended() == [job.pk]
    assert work().result["resumed"]
    assert (Rating.objects.count(), Tagging.objects.count(), User.objects.exclude(source=None).count()) == (
        3,
        1,
        2,
    )


def test_editor_imports_films_but_no_raters_and_sees_only_their_own(client, admin_client, rater):
    theirs = admin_client.post(UPLOAD, {"starter": "1"}).url
    assert work().result["counts"]["films"] > 100
    rater.is_staff = True
    rater.save()
    rater.user_permissions.set(Permission.objects.filter(codename__in=["add_item", "change_item"]))
    client.force_login(rater)
    assert client.post(theirs, {"confirm": "1"}).status_code == 404
    page = post(client, FILES).url
    work()
    client.post(page, {"confirm": "1"})
    assert work().result["raters_left_out"] == 2
    assert (Item.objects.count(), Rating.objects.count(), Tag.objects.count()) == (2, 0, 0)


def test_abandoned_upload_expires(admin_client):
    page = post(admin_client, FILES).url
    path = Path(work().upload.path)
    uploads.expire()
    assert path.exists()
    Job.objects.update(finished=timezone.now() - uploads.KEEP_FOR)
    uploads.expire()
    assert not path.exists()
    assert b"Expired" in admin_client.get(page).content
