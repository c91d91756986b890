import csv
import io
from zipfile import ZipFile

from django.apps import apps
from django.core.files.base import ContentFile

from survey.models import ImportRow, Item, RatingImport, Unseen, User, Watchlist
from survey.services.operations import jobs
from survey.services.people import accounts, personal_export
from survey.services.ratings import own_tags, saving


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_every_model_that_leads_to_a_person_is_exported_or_derived():
    personal = {User}
    for _ in apps.get_models():
        personal |= {
            model
            for model in apps.get_models()
            if any(field.related_model in personal for field in model._meta.concrete_fields)
        }
    listed = personal_export.EXPORTED.keys() | personal_export.DERIVED
    assert {model._meta.label for model in personal - {User}} == listed


def test_the_zip_holds_their_data_and_nobody_elses(films, rater):
    saving.rate(rater, films[1], 4.5)
    own_tags.add(rater, films[2], "=cmd()")
    Unseen.objects.create(user=rater, item=films[3])
    Watchlist.objects.create(user=rater, item=films[4])
    batch = RatingImport.objects.create(user=rater, file_name="mine.csv")
    ImportRow.objects.create(batch=batch, line=2, title="As typed", item=films[5])
    job = jobs.start("any", rater, upload=ContentFile(b"uploaded", "mine.csv"))
    accounts.issue_token(rater, "script")

    with ZipFile(personal_export.everything(rater)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert [(row["title"], row["stars"]) for row in rows(files["ratings.csv"])] == [("1", "4.5")]
    assert [row["tag"] for row in rows(files["tags.csv"])] == ["'=cmd()"]
    assert [rows(files[name])[0]["title"] for name in ("unseen.csv", "watchlist.csv")] == ["3", "4"]
    assert [(row["title"], row["matched_title"]) for row in rows(files["import-rows.csv"])] == [
        ("As typed", "5")
    ]
    assert files[f"uploads/{job.pk}-mine.csv"] == b"uploaded"
    whole = b"".join(files.values()).decode()
    assert rater.pseudonym in whole and "script" in whole
    assert rater.password not in whole and rater.tokens.get().digest not in whole


def test_letterboxd_gets_its_columns_and_no_doubled_quotes(rater):
    film = Item.objects.create(title='Paris, "Texas"', year=1984, imdb_number=87884, tmdb_id=655)
    saving.rate(rater, film, 3.5)
    name, file = personal_export.for_letterboxd(rater)
    assert name == "letterboxd.csv"
    assert file.read().decode().splitlines() == [
        "tmdbID,imdbID,Title,Year,Rating",
        '655,tt0087884,"Paris, ”Texas”",1984,3.5',
    ]


def test_letterboxd_files_are_split_at_its_size_limit(films, rater, monkeypatch):
    monkeypatch.setattr(personal_export, "LETTERBOXD_BYTES", 80)
    for film in films.values():
        saving.rate(rater, film, 3)
    with ZipFile(personal_export.for_letterboxd(rater)[1]) as archive:
        parts = [archive.read(name) for name in archive.namelist()]
    assert max(map(len, parts)) <= 80
    assert sorted(int(row["Title"]) for part in parts for row in rows(part)) == sorted(films)
