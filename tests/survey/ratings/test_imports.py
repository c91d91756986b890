import csv
import zipfile
from io import StringIO
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command

from recommender.errors import InputError
from recommender.readers import read_dataset
from survey.models import Item, Tag, User
from survey.services.catalogue import merge_films
from survey.services.catalogue.data_sets import import_dataset
from survey.services.operations import jobs
from survey.services.people import personal_export
from survey.services.ratings import imports, own_tags, saving
from survey.services.ratings.imports import reading, writing

MOVIES = """movieId,title,genres
1,Toy Story (1995),
6,Heat (1995),
47,Seven (a.k.a. Se7en) (1995),
608,Fargo (1996),
858,"Godfather, The (1972)",
1201,"Good, the Bad and the Ugly, The (Buono, il brutto, il cattivo, Il) (1966)",
1219,Psycho (1960),
2021,Dune (1984),
2389,Psycho (1998),
2571,"Matrix, The (1999)",
4973,"Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)",
"""
IMDB = {
    1: 114709,
    6: 113277,
    47: 114369,
    608: 116282,
    858: 68646,
    1201: 60196,
    1219: 54215,
    2021: 87182,
    2389: 155975,
    2571: 133093,
    4973: 211915,
}


@pytest.fixture
def catalogue(db, write_data_set):
    links = "movieId,imdbId\n" + "".join(f"{film},{imdb}\n" for film, imdb in IMDB.items())
    import_dataset(read_dataset(Path(write_data_set(movies=MOVIES, links=links))), "few")
    return {str(item): item for item in Item.objects.all()}


@pytest.fixture
def preview(catalogue, rater, tmp_path):
    def preview(rows):
        (tmp_path / "mine.csv").write_text(f"Title,Year,Rating,Date,Tags\n{rows}")
        return imports.read_file(rater, tmp_path / "mine.csv")

    return preview


def state(user):
    return {str(r.item): (r.stars, r.timestamp) for r in user.ratings.select_related("item")}


@pytest.mark.parametrize("real", [False, True])
def test_the_samples_give_the_expected_ratings(request, real, rater, examples):
    if real:
        import_dataset(read_dataset(request.getfixturevalue("real_data") / "films-9742"), "real")
    else:
        request.getfixturevalue("catalogue")
    expected = list(csv.DictReader((examples / "exports/expected.csv").read_text("utf-8").splitlines()))
    for name in {row["file"] for row in expected}:
        rater.ratings.all().delete()
        call_command("import_ratings", "rater", examples / "exports" / name, stdout=(out := StringIO()))
        rows = [row for row in expected if row["file"] == name]
        new = rater.ratings.filter(item__awaits_review=True)
        assert [str(rating.item) for rating in new] == (["Dune (2021)"] if name == "letterboxd.csv" else [])
        assert dict(rater.ratings.exclude(pk__in=new).values_list("item__imdb_number", "stars")) == {
            IMDB[int(row["movieId"])]: float(row["stars"]) for row in rows if row["movieId"]
        }
        for row in (row for row in rows if not row["movieId"] and row["title"] != "Dune"):
            (line,) = (line for line in out.getvalue().splitlines() if row["title"] in line)
            assert ": skipped: " in line and line.endswith(row["reason_not_imported"])


@pytest.fixture
def misread_films(db):
    for title, year, imdb, tmdb in [
        ("Heat", 1995, 113277, 949),
        ("Fargo", 1996, 116282, 275),
        ("Casino", 1995, 112641, 524),
        ("The Matrix", 1999, 133093, 603),
        ("Back to the Future", 1985, 88763, 105),
        ("Gone in 60 Seconds", 2000, None, None),
        ("I Heart Huckabees", 2004, None, None),
        ("Saw VII 3D - The Final Chapter", 2010, None, None),
    ]:
        Item.objects.create(title=title, year=year, imdb_number=imdb, tmdb_id=tmdb)


@pytest.mark.parametrize(
    ("arguments", "stars", "tagged", "words"),
    [
        ("tmdb.csv", {"Heat": 1, "Fargo": 5}, [], "TMDB ratings"),
        ("series.csv", {}, [], "skipped: a TV show or series"),
        ("simkl.csv", {"Heat": 2, "Fargo": 4.5, "Casino": 2.5}, [], "0 skipped"),
        ("imdb-date-added.csv", {"The Matrix": 4.5, "Heat": 3}, [], "0 skipped"),
        ("letterboxd-review-tags.zip", {"Heat": 4}, ["film club"], "1 new"),
        ("tagrec-own-data.zip", {"Fargo": 4}, ["film club"], "0 skipped"),
        (
            "titles.csv",
            {"Gone in 60 Seconds": 3, "I Heart Huckabees": 4, "Saw 3D": 1},
            [],
            "It may be Saw VII 3D",
        ),
        ("long-review.csv", {"Heat": 4, "Casino": 3}, [], "0 skipped"),
        ("movary.csv", {"Heat": 4, "Fargo": 2}, [], "no usable date"),
        ("criticker.csv --scale 10", {"Heat": 4}, [], "Criticker ratings"),
    ],
)
def test_files_that_are_easily_misread(misread_films, rater, examples, arguments, stars, tagged, words):
    name, *options = arguments.split()
    call_command("import_ratings", "rater", examples / "misread" / name, *options, stdout=(out := StringIO()))
    assert dict(rater.ratings.values_list("item__title", "stars")) == stars
    assert list(rater.taggings.values_list("tag__name", flat=True)) == tagged
    assert words in out.getvalue()
    if "date" in name:
        assert {str(rating.when.date()) for rating in rater.ratings.all()} == {"2017-10-21", "2016-02-03"}


def test_the_command_names_the_option_that_answers_its_question(misread_films, rater, examples):
    with pytest.raises(CommandError, match="--scale 10"):
        call_command("import_ratings", "rater", examples / "misread/criticker.csv")
    assert not rater.rating_imports.exists()


def test_the_command_replaces_newer_ratings_only_on_request(misread_films, rater, examples):
    saving.rate(rater, Item.objects.get(title="Heat"), 3)
    for options, stars, words in [
        ([], 3, "you have a newer rating"),
        (["--replace-newer"], 1, "3 to 1 stars"),
    ]:
        call_command(
            "import_ratings", "rater", examples / "misread/tmdb.csv", *options, stdout=(out := StringIO())
        )
        assert rater.ratings.get(item__title="Heat").stars == stars and words in out.getvalue()


def test_a_download_of_ones_data_brings_back_every_rating_and_tag(catalogue, rater, tmp_path):
    other, odd = User.objects.create_user("other"), Item.objects.create(title="+1", year=2013)
    for film in (odd, catalogue["Heat (1995)"]):
        saving.rate(other, film, 3.5)
    for film, tag in [(odd, "slow, but good"), (odd, "=best"), (catalogue["Fargo (1996)"], "to see")]:
        own_tags.add(other, film, tag)
    (tmp_path / "mine.zip").write_bytes(personal_export.everything(other).read())
    imports.apply(batch := imports.read_file(rater, tmp_path / "mine.zip"))
    assert state(rater) == state(other)
    assert set(rater.taggings.values_list("item", "tag")) == set(other.taggings.values_list("item", "tag"))
    imports.undo(batch)
    assert not rater.taggings.exists()


def test_a_suggested_film_can_be_chosen_after_it_is_merged(preview, catalogue, rater):
    batch, shown = preview("Psycho,,3\n"), catalogue["Psycho (1998)"].pk
    merge_films(catalogue["Heat (1995)"], [catalogue["Psycho (1998)"]])
    imports.choose(batch, {batch.rows.get().pk: shown})
    assert batch.rows.get().item == catalogue["Heat (1995)"]


def test_a_dry_run_lists_candidates_and_leaves_nothing(catalogue, rater, tmp_path):
    (tmp_path / "a.csv").write_text("Title,Year,Rating\nHeat,1995,4\nPsycho,,3\n")
    call_command("import_ratings", "rater", tmp_path / "a.csv", "--dry-run", stdout=(out := StringIO()))
    assert "It may be Psycho (1960) or Psycho (1998)" in out.getvalue()
    assert not rater.ratings.exists() and not rater.rating_imports.exists()


def test_applying_again_changes_nothing(preview, rater):
    imports.apply(first := preview("Heat,1995,4,2020-01-01,cosy\n"))
    before = state(rater), rater.version
    assert before[0] == {"Heat (1995)": (4, 1577836800)} and before[1] > 0
    imports.apply(first)
    imports.apply(second := preview("Heat,1995,4,2020-01-01,cosy\n"))
    imports.undo(second)
    assert (state(rater), rater.version) == before
    assert (second.counts["unchanged"], rater.taggings.count()) == (1, 1)


def test_undo_restores_all_but_later_changes(preview, catalogue, rater):
    saving.rate(rater, catalogue["Heat (1995)"], 1)
    own_tags.add(rater, catalogue["Heat (1995)"], "mine")
    batch = preview('Heat,1995,4,,"Mine, LA"\nFargo,1996,3\nDune,1984,2\nSeven,1995,5\nPsycho,1960,5\n')
    saving.rate(rater, catalogue["Seven (1995)"], 2)
    rater.ratings.update(timestamp=1_500_000_000)
    assert imports.current(batch).counts["changed"] == 2
    before = state(rater)
    imports.apply(batch)
    assert sorted(rater.taggings.values_list("tag__name", flat=True)) == ["la", "mine"]
    again = saving.rate(rater, catalogue["Fargo (1996)"], 3)
    saving.clear(rater, catalogue["Seven (1995)"])
    catalogue["Psycho (1960)"].delete()
    assert imports.undo(batch) == 2
    assert state(rater) == {"Heat (1995)": before["Heat (1995)"], "Fargo (1996)": (3, again.timestamp)}
    assert list(Tag.objects.values_list("name", flat=True)) == ["mine"]
    with pytest.raises(InputError, match="Undone"):
        imports.apply(batch)


def test_a_failure_while_applying_leaves_nothing(preview, rater, monkeypatch):
    batch = preview("Heat,1995,4\n")
    monkeypatch.setattr(writing.changes, "rater_changed", lambda user: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        imports.apply(batch)
    assert not rater.ratings.exists()


def test_a_doubtful_row_can_be_decided_after_applying(preview, catalogue, rater):
    imports.apply(batch := preview("Psycho,,3\n"))
    row = batch.rows.get()
    with pytest.raises(InputError, match="not suggested"):
        imports.choose(batch, {row.pk: catalogue["Heat (1995)"].pk})
    imports.choose(batch, {row.pk: catalogue["Psycho (1998)"].pk})
    assert state(rater) == {"Psycho (1998)": (3, 0)}
    imports.undo(batch)
    assert state(rater) == {}


def test_a_letterboxd_zip_gives_current_ratings_and_diary_tags(catalogue, rater, tmp_path):
    diary = "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Tags,Watched Date\n"
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("ratings.csv", "Date,Name,Year,Letterboxd URI,Rating\n2020-01-01,Heat,1995,h,5\n")
        archive.writestr(
            "diary.csv",
            diary + '2024-01-01,Heat,1995,a,2,,"cinema, 35mm",2024-01-01\n'
            "2024-01-01,Fargo,1996,b,4,Yes,,2021-01-01\n2024-01-02,Fargo,1996,c,1,,,2019-01-01\n",
        )
        archive.writestr("deleted/diary.csv", diary + "2024-01-01,Dune,1984,d,2,,,2024-01-01\n")
    imports.apply(imports.read_file(rater, tmp_path / "a.zip"))
    assert state(rater) == {"Heat (1995)": (5, 1577836800), "Fargo (1996)": (4, 1609459200)}
    assert sorted(rater.taggings.values_list("tag__name", flat=True)) == ["35mm", "cinema"]


@pytest.mark.parametrize(("text", "status"), [(b"Title,Rating\nHeat,4\n", "preview"), (b"no", "failed")])
def test_an_upload_is_deleted_once_read(catalogue, rater, text, status):
    job = imports.start(rater, ContentFile(text, "a.csv")).job
    assert job.upload.storage.exists(job.upload.name)
    jobs.run(job.pk)
    assert not job.upload.storage.exists(job.upload.name)
    assert rater.rating_imports.get().status == status


def test_waiting_and_kept_imports_are_limited(preview, rater, monkeypatch):
    monkeypatch.setattr(reading, "MOST_KEPT", 2)
    made = [preview("Heat,1995,4\n") for _ in range(3)]
    assert list(rater.rating_imports.all()) == made[:0:-1]
    for number in range(reading.MOST_WAITING):
        imports.start(rater, ContentFile(b"%d" % number, "a.csv"))
    with pytest.raises(InputError, match="still being read"):
        imports.start(rater, ContentFile(b"x", "a.csv"))


def test_films_merged_after_the_preview_take_the_later_row(preview, catalogue, rater):
    batch = preview("Psycho,1998,2,2021-01-01,motel\nPsycho,1960,5,2020-01-01,motel\n")
    merge_films(catalogue["Psycho (1960)"], [catalogue["Psycho (1998)"]])
    imports.apply(batch)
    assert list(rater.ratings.values_list("stars", flat=True)) == [2]
    assert (batch.counts["new"], batch.counts["skipped"], rater.taggings.count()) == (1, 1, 1)
    assert imports.undo(batch) == 0 == rater.ratings.count()
