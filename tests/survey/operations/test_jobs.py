import pytest
from django.core.files.base import ContentFile

from recommender.errors import InputError
from survey.models import Job
from survey.services.operations import jobs
from survey.services.operations.locks import exclusive


def shout(job, progress):
    progress("Reading", 1, 2)
    if not (text := job.upload.read().decode()):
        raise InputError("The file is empty.")
    return {"text": text.upper(), "attempt": job.attempts}


@pytest.fixture
def start(rater, monkeypatch):
    monkeypatch.setitem(jobs.HANDLERS, "shout", f"{__name__}.shout")
    return lambda text: jobs.start("shout", rater, upload=ContentFile(text, name="../mine.txt"))


def ran(job):
    jobs.run(job.pk)
    return Job.objects.get(pk=job.pk)


def test_job_delivered_twice_runs_once(start):
    job = ran(ran(start(b"hi")))
    assert (job.status, job.result, job.step, job.percent) == (
        "done",
        {"text": "HI", "attempt": 0},
        "Reading",
        50,
    )


@pytest.mark.parametrize(("text", "cause"), [(b"", "The file is empty."), (b"\xff", "UnicodeDecodeError")])
def test_failure_keeps_its_cause_and_can_be_retried(start, text, cause):
    job = ran(start(text))
    assert job.status == "failed" and job.error.startswith(cause) and not jobs.unattended()
    jobs.retry(job)
    assert jobs.unattended() == [job.pk]


def test_job_whose_worker_died_is_run_again_but_not_for_ever(start):
    job = start(b"hi")
    Job.objects.update(status="running", attempts=jobs.MOST_ATTEMPTS)
    with exclusive(f"job-{job.pk}"):
        assert jobs.unattended() == [] and ran(job).status == "running"
    assert jobs.unattended() == [job.pk]
    assert "interrupted" in ran(job).error


def test_upload_goes_with_its_owner(start, rater, django_capture_on_commit_callbacks):
    upload = start(b"hi").upload
    with django_capture_on_commit_callbacks(execute=True):
        rater.delete()
    assert not upload.storage.exists(upload.name)
