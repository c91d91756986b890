"""The films that an owner chooses while setting up."""

from typing import Any

from recommender.readers.datasets.download import CROWD
from survey.models import Job, User
from survey.services.catalogue.data_sets import uploads
from survey.services.operations import jobs
from survey.services.operations.locks import exclusive


def choose(owner: User, with_movielens: bool) -> None:
    """Two jobs, so that a failed download leaves the bundled films. Nothing is downloaded twice."""
    with exclusive("first-films"):
        if not ((job := bundled_job()) and job.is_pending):
            uploads.start_starter(owner, preview_first=False)
        if with_movielens and (job := movielens_job()):
            jobs.retry(job)
        elif with_movielens:
            uploads.start_download(owner)


def bundled_job() -> Job | None:
    return _latest(arguments__starter=True)


def movielens_job() -> Job | None:
    return _latest(arguments__download=CROWD)


def _latest(**filters: Any) -> Job | None:
    return Job.objects.filter(kind=uploads.IMPORT, **filters).first()
