import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from survey.models import Item, User
from survey.models.engine.state import SiteState
from survey.services.operations import jobs
from survey.services.ratings import imports


def sheet(rows):
    return ContentFile(f"Title,Year,Rating\n{rows}".encode(), "mine.csv")


def test_the_api_uploads_reviews_applies_and_undoes(api, rater):
    heat, _ = (Item.objects.create(title="Heat", year=year) for year in (1995, 1986))
    sent = api.post("/api/v1/imports/", {"file": sheet("Heat,,4\nDune,2021,3\n")})
    assert (sent.status_code, sent.data["status"]) == (202, "reading")
    url = f"/api/v1/imports/{sent.data['id']}/"
    assert api.post(f"{url}apply/").status_code == 400
    jobs.run(rater.jobs.get().pk)
    (row,) = api.get(f"{url}rows/?kind=doubtful").data["results"]
    assert heat.pk in row["candidates"]
    chosen = api.post(f"{url}choices/", {"choices": [{"row": row["id"], "item": heat.pk}]}, format="json")
    assert (chosen.data["counts"]["new"], chosen.data["counts"]["films"]) == (2, 1)
    assert api.post(f"{url}apply/").data["status"] == "applied"
    assert rater.ratings.get(stars=4).item == heat
    assert api.post(f"{url}undo/").data["status"] == "undone"
    assert api.delete(url).status_code == 204
    assert not rater.ratings.exists() and not rater.jobs.exists()


def test_nobody_sees_anothers_import(api, visitor, rater):
    batch = imports.start(User.objects.create_user("other"), sheet("Heat,1995,4\n"))
    url = f"/api/v1/imports/{batch.pk}/"
    answers = [
        visitor.get(f"/import/{batch.pk}/"),
        visitor.post(f"/import/{batch.pk}/", {"discard": ""}),
        visitor.get(f"/jobs/{batch.job_id}/"),
        *(api.get(url + rest) for rest in ("", "rows/")),
        *(api.post(url + rest) for rest in ("apply/", "undo/", "choices/")),
        api.delete(url),
    ]
    assert {answer.status_code for answer in answers} == {404}
    assert api.get("/api/v1/imports/").data["count"] == 0
    assert "mine.csv" not in visitor.get("/import/").text
    User.objects.filter(pk=rater.pk).update(is_staff=True, is_superuser=True)
    assert visitor.get(f"/jobs/{batch.job_id}/").status_code == 200
    assert visitor.get(f"/import/{batch.pk}/").status_code == 404


def test_progress_says_when_no_worker_runs(visitor, rater):
    assert "No worker is running" in visitor.post("/import/", {"file": sheet("")}, follow=True).text
    SiteState.change(worker_seen_at=timezone.now())
    assert visitor.get(f"/jobs/{rater.jobs.get().pk}/").json()["warning"] == ""


@pytest.mark.parametrize("kind", ["new", "doubtful", "skipped"])
def test_query_counts_are_constant(visitor, rater, kind):
    counts = set()
    for size in (1, 30):
        names = [Item.objects.create(title=f"Film {size}x{n}", year=2000).title for n in range(size)]
        rows = "".join(f"{name},2000,4\n{name},2003,4\n{name},1950,4\n{name},1900,\n" for name in names)
        jobs.run((batch := imports.start(rater, sheet(rows))).job_id)
        with CaptureQueriesContext(connection) as queries:
            assert names[0] in visitor.get(f"/import/{batch.pk}/?show={kind}").text
            visitor.get("/import/")
        counts.add(len(queries))
    assert len(counts) == 1


def read(rater, rows):
    jobs.run((batch := imports.start(rater, sheet(rows))).job_id)
    return batch, f"/import/{batch.pk}/"


def test_the_api_asks_what_the_file_leaves_open(api, rater):
    Item.objects.create(title="Heat", year=1995)
    url = f"/api/v1/imports/{api.post('/api/v1/imports/', {'file': sheet('Heat,1995,8')}).data['id']}/"
    jobs.run((job := rater.jobs.get()).pk)
    asked = api.get(url).data
    assert (asked["status"], asked["question"]["asks"]) == ("question", "scale")
    assert asked["question"]["columns"] == [{"name": "Rating", "examples": ["8"]}]
    assert "What are they out of" in str(api.post(f"{url}apply/").data)
    assert api.patch(url, {}, format="json").status_code == 400
    for status in ("reading", "preview"):  # the second is a repeat
        assert api.patch(url, {"scale": 10}, format="json").data["status"] == status
        jobs.run(job.pk)
    assert api.patch(url, {"scale": 20}, format="json").status_code == 400
    assert not job.upload.storage.exists(job.upload.name)
    assert api.patch(url, {"replace_newer": True}, format="json").data["replace_newer"] is True
    api.post(f"{url}apply/")
    assert rater.ratings.get().stars == 4


def test_the_same_upload_is_pending_only_once(api, rater):
    def send(**more):
        return api.post("/api/v1/imports/", {"file": sheet("Heat,1995,4"), **more}).data["id"]

    first = send()
    assert send() == first
    jobs.run(rater.jobs.get().pk)
    assert send() == first != send(scale=10)
    Item.objects.create(title="Heat", year=1995)
    assert send() != first  # it may now match more


def test_a_stale_discard_keeps_the_undo(visitor, rater):
    Item.objects.create(title="Heat", year=1995)
    batch, url = read(rater, "Heat,1995,4")
    imports.apply(batch)
    assert "imported in the meantime" in visitor.post(url, {"discard": ""}, follow=True).text
    for _ in range(2):
        assert "This import is undone" in visitor.post(url, {"undo": ""}, follow=True).text
    assert "Its state is: Undone" in visitor.post(url, {"apply": ""}, follow=True).text
    for button in ("discard", "discard", "apply"):
        assert visitor.post(url, {button: ""}).url == "/import/"
    assert not rater.ratings.exists() and not rater.rating_imports.exists()


def test_a_choice_can_be_changed_before_and_after_importing(visitor, rater):
    old, new = (Item.objects.create(title="Psycho", year=year) for year in (1960, 1998))
    batch, url = read(rater, "Psycho,,4")
    row = f"row-{batch.rows.get().pk}"
    for choice in (old.pk, 0, new.pk):
        visitor.post(url, {row: choice, "save": ""})
    visitor.post(url, {row: "", "apply": ""})  # from a tab that showed an earlier choice
    assert rater.ratings.get().item == new
    visitor.post(url, {row: old.pk})
    assert rater.ratings.get().item == old
