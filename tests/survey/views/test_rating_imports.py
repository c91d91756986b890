import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from survey.models import Item, SiteState, User
from survey.services import jobs, rating_imports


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
    assert (chosen.data["counts"]["new"], chosen.data["counts"]["skipped"]) == (1, 1)
    assert api.post(f"{url}apply/").data["status"] == "applied"
    assert rater.ratings.get().item == heat
    assert api.post(f"{url}undo/").data["status"] == "undone"
    assert api.delete(url).status_code == 204
    assert not rater.ratings.exists() and not rater.jobs.exists()


def test_nobody_sees_anothers_import(api, visitor, rater):
    batch = rating_imports.start(User.objects.create_user("other"), sheet("Heat,1995,4\n"))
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
        rows = "".join(f"{name},2000,4\n{name},2003,4\n{name},1950,4\n" for name in names)
        jobs.run((batch := rating_imports.start(rater, sheet(rows))).job_id)
        with CaptureQueriesContext(connection) as queries:
            assert names[0] in visitor.get(f"/import/{batch.pk}/?show={kind}").text
            visitor.get("/import/")
        counts.add(len(queries))
    assert len(counts) == 1
