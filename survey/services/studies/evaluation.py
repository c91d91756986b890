"""Comparing algorithms on the site's own data, as a job."""

import io
from typing import Any

from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.runner import evaluate
from recommender.progress import Progress
from survey.models import Job
from survey.services.catalogue.data_export import read_shareable
from survey.services.engine import algorithm_choice
from survey.services.operations import jobs


def run_job(job: Job, progress: Progress) -> dict[str, Any]:
    """Leaves the report as the job's file."""
    from recommender.evaluation.html import html_report  # Matplotlib is slow to import

    options, parameters = dict(job.arguments), algorithm_choice.parameters()
    entries = {name: Entry(name, parameters.get(name, {})) for name in options.pop("algorithms")}
    results = evaluate(read_shareable(progress), Plan(entries, **options), progress, "this site")
    progress("Drawing the report", 0, 1)
    jobs.attach(job, "report.html", io.BytesIO(html_report(results).encode()))
    return {}
