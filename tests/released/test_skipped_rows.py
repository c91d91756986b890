"""The rows that the first release skipped for want of their films can be brought in."""

import zipfile
from io import StringIO
from pathlib import Path

from django.core.management import call_command
from django.db import transaction
from django.test import Client
from rest_framework.test import APIClient

from survey.models import ImportRow, Item, RatingImport
from survey.services.operations.backup import upgrading
from survey.services.ratings import imports


def by_page(batch):
    (client := Client()).force_login(batch.user)
    assert "1 skipped row can now be brought in" in client.get("/import/").text
    url = f"/import/{batch.pk}/"
    assert "Bring in skipped rows" in client.get(url).text
    for _ in range(2):
        assert "Bring in skipped rows" not in client.post(url, {"skipped": ""}, follow=True).text


def by_api(batch):
    (client := APIClient()).force_authenticate(batch.user)
    url = f"/api/v1/imports/{batch.pk}/"
    assert client.get(url).data["recoverable"] == 1
    assert client.post(f"{url}skipped/").data["recoverable"] == 0


def by_command(batch):
    for options, added in ((["--dry-run"], False), ([], True)):
        call_command("import_ratings", batch.user.username, "--skipped", *options, stdout=StringIO())
        assert Item.objects.filter(title="No Such Film").exists() == added


def test_from_the_released_database(db, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("migration-0001.zip")) as members:
        (name,) = (name for name in members.namelist() if name.endswith(".sqlite3"))
        database = Path(members.extract(name, tmp_path))
    with upgrading._as_default_database(database):
        call_command("migrate", verbosity=0)
        for bring_in in (by_page, by_api, by_command):
            with transaction.atomic():
                first, second = (RatingImport.objects.get(file_name=f"{n}.csv") for n in ("first", "second"))
                bring_in(first)
                rating = first.user.ratings.get(item__title="No Such Film", item__year=1999)
                assert (rating.stars, rating.timestamp) == (3, 1577836800)
                imports.undo(second)
                imports.undo(first)
                assert not Item.objects.filter(title="No Such Film").exists()
                transaction.set_rollback(True)


def as_released(user, service, *rows):
    batch = RatingImport.objects.create(user=user, file_name="old", service=service, stage="applied")
    for line, (file, title, stars) in enumerate(rows, 2):
        reason = "not in the catalogue" if stars else "no rating"
        ImportRow.objects.create(
            batch=batch,
            kind="skipped",
            reason=reason,
            file=file,
            line=line,
            title=title,
            year=1999,
            stars=stars,
        )
    return batch


def test_the_current_rating_wins_and_unrated_diary_rows_are_seen(rater):
    rows = [
        ("ratings.csv", "Go", 4),
        ("diary.csv", "Go", 2),
        ("diary.csv", "Go", None),
        ("diary.csv", "Ravenous", None),
    ]
    imports.bring_in(batch := as_released(rater, "Letterboxd", *rows))
    assert (rater.ratings.get().stars, rater.seen.get().item.title) == (4, "Ravenous")
    assert imports.bring_in(batch) == []


def test_imdbs_rows_may_be_series_so_new_ones_wait_for_review(rater, client):
    client.force_login(rater)
    Item.objects.create(title="Go", year=1999)
    batch = as_released(
        rater, "IMDb", ("a.csv", "Go", 4), ("a.csv", "The Sopranos", 5), ("a.csv", "Ravenous", 3)
    )
    imports.bring_in(batch)
    assert (rater.ratings.get().stars, batch.counts["doubtful"]) == (4, 2)
    url = f"/import/{batch.pk}/"
    assert "Add it as a new film" in client.get(url).text
    client.post(url, {f"row-{batch.rows.get(stars=3).pk}": "new"})
    assert sorted(Item.objects.values_list("title", flat=True)) == ["Go", "Ravenous"]
