import io
import time
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from recommender import registry
from recommender.algorithms.baselines.ease import Ease
from recommender.dataset import Dataset
from recommender.errors import InputError
from survey.models import Job, Rating, User
from survey.models.engine.state import SiteState
from survey.services.engine import builds, site_figures
from survey.services.engine.site import Site
from survey.services.operations import jobs
from survey.services.people import erasure

pytestmark = pytest.mark.django_db
ALGORITHM = "/admin/site/algorithm/?name="


def run(client, path, data=None):
    assert client.post(path, data).status_code == 302
    jobs.run(Job.objects.first().pk)
    return Job.objects.first()


def break_ease(monkeypatch):
    def refuse(*_):
        raise InputError("Too many films.")

    monkeypatch.setattr(Ease, "learn", refuse)


def test_an_empty_site_shows_the_first_steps(admin_client):
    assert "Set up your site" in admin_client.get("/admin/").text


def test_figures_come_from_the_snapshot_and_not_the_ratings_table(admin_client, films, rater):
    Rating.objects.create(user=rater, item=films[1], stars=5)  # private, and counted all the same
    assert run(admin_client, "/admin/site/rebuild/").status == "done"
    with CaptureQueriesContext(connection) as queries:
        page = admin_client.get("/admin/").text
    assert f"<dt>Ratings</dt><dd>{Rating.objects.count()}</dd>" in page
    assert len(queries) <= 12
    assert not [query for query in queries if '"survey_rating"' in query["sql"]]


def test_history_counts_by_the_shortest_unit_that_fits():
    day = site_figures.DAY
    found = site_figures.history(np.array([0, 10957 * day, 10958 * day, 11048 * day]))
    assert (found["unit"], found["left_out"]) == ("month", 1)
    assert found["periods"][-4:] == [(f"2000-0{month}-01", n) for month, n in enumerate([2, 0, 0, 1], 1)]


@pytest.mark.parametrize("name", registry.ALGORITHMS)
def test_saving_an_untouched_form_leaves_the_parameters_as_published(admin_client, films, name):
    form = admin_client.get(ALGORITHM + name).context["form"]
    job = run(
        admin_client, ALGORITHM + name, {field.name: field.value() for field in form} | {"make_default": ""}
    )
    state = SiteState.load()
    assert (job.error, state.default_algorithm, state.parameters) == ("", name, {})


def test_parameters_are_checked_and_reach_the_model(admin_client, films):
    for bad in ("-1", "nan", "many"):
        assert admin_client.post(ALGORITHM + "ease", {"regularisation": bad}).context["form"].errors
    run(admin_client, ALGORITHM + "ease", {"regularisation": 7})
    state = SiteState.load()
    assert Site.current().snapshot.model("ease").config.regularisation == 7
    assert state.default_algorithm == registry.DEFAULT


def test_a_choice_that_cannot_be_fitted_changes_nothing_and_can_be_retried(admin_client, films, monkeypatch):
    break_ease(monkeypatch)
    job = run(admin_client, ALGORITHM + "ease", {"make_default": ""})
    assert SiteState.load().default_algorithm == registry.DEFAULT
    assert "Too many films." in admin_client.get("/admin/").text
    monkeypatch.undo()
    run(admin_client, reverse("dashboard:retry", args=[job.pk]))
    assert SiteState.load().default_algorithm == "ease"


def test_a_choice_that_stops_fitting_is_undone_and_reported(admin_client, example_user, scores, monkeypatch):
    run(admin_client, ALGORITHM + "ease", {"make_default": ""})
    break_ease(monkeypatch)
    builds.rebuild()
    assert scores(example_user(1)) == scores(example_user(1), registry.DEFAULT) != {}
    assert "Too many films." in Job.objects.get(status="failed").error


def test_the_preview_is_the_persons_own_list(admin_client, example_user, scores):
    user = example_user(1)
    picks = admin_client.get("/admin/site/preview/", {"username": user.username}).context["picks"]
    assert [pick.item.title for pick in picks] == list(scores(user)) != []
    assert "Nobody has that" in admin_client.get("/admin/site/preview/?username=x").text


def test_an_evaluations_report_is_served_in_a_sandbox(admin_client, films):
    options = {"algorithms": ["popular"], "protocol": "dislikes", "seeds": 1}
    job = run(admin_client, "/admin/site/evaluate/", options)
    assert job.error == ""
    response = admin_client.get(reverse("dashboard:report", args=[job.pk]))
    assert response["Content-Security-Policy"].endswith("sandbox")
    assert response["Content-Type"].startswith("text/html")
    assert b"popular" in response.getvalue()


def test_an_export_downloads_until_someone_is_erased(admin_client, example_user):
    job = run(admin_client, "/admin/site/export/")
    address = reverse("dashboard:download", args=[job.pk])
    assert address in admin_client.get(reverse("admin:survey_job_change", args=[job.pk])).text
    archive = zipfile.ZipFile(io.BytesIO(admin_client.get(address).getvalue()))
    assert archive.read("ratings.csv").count(b"\n") == Rating.objects.count() + 1
    assert admin_client.get(reverse("dashboard:report", args=[job.pk])).status_code == 404
    erasure.erase(User.objects.filter(pk=example_user(1).pk))
    assert admin_client.get(address).status_code == 404


def test_only_superusers_get_in_and_only_posts_change_things(client, admin_client, films):
    job = Job.objects.create(kind="rebuild", status="failed")
    paths = [
        reverse(f"dashboard:{name}") for name in ("rebuild", "export", "algorithm", "preview", "evaluate")
    ]
    paths += [reverse(f"dashboard:{name}", args=[job.pk]) for name in ("retry", "report", "download")]
    client.force_login(User.objects.create(username="editor", is_staff=True))
    for path in paths:
        assert client.get(path).status_code == client.post(path).status_code == 403
        admin_client.get(path)
    assert client.get(reverse("admin:survey_job_change", args=[job.pk])).status_code == 403
    assert "Rebuild now" not in client.get("/admin/").text
    assert list(Job.objects.values_list("status", flat=True)) == ["failed"]


def test_recent_figures_cover_thirty_days():
    data = Dataset.from_records({0: [], 1: []}, {0: {0: 5, 1: 5}, 1: {0: 5}})
    times = int(time.time()) - site_figures.DAY * np.array([1, 29, 31])
    found = site_figures.count(replace(data, profiles=replace(data.profiles, times=times)))
    assert (found["raters"], found["recent_raters"], found["recent_ratings"]) == (2, 1, 2)
