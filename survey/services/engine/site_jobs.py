"""The jobs that the dashboard starts: rebuilding, changing the algorithm, and evaluating."""

import io
from dataclasses import asdict
from typing import Any

import numpy as np
from django.db import transaction

from recommender import registry
from recommender.evaluation.plan import Entry, Plan
from recommender.evaluation.runner import evaluate
from recommender.progress import Progress
from survey.models import Job, SiteState
from survey.services.catalogue.data_export import read_shareable
from survey.services.engine import builds, changes, refresh
from survey.services.operations import jobs

TRIAL_RATERS = 5


def rebuild(job: Job, progress: Progress) -> dict[str, Any]:
    return {"people": refresh.rebuild_everything(progress)}


def choose_algorithm(job: Job, progress: Progress) -> dict[str, Any]:
    """Settings are saved only once they have been fitted, so a failure or a killed worker changes nothing."""
    name = job.arguments["algorithm"]
    model = registry.create(name, **job.arguments["parameters"])
    progress("Trying the settings on the site's data", 0, 1)
    data = builds.current(SiteState.load()).data
    model.tuning = {}
    model.fit(data)
    if len(busiest := np.argsort(data.profiles.counts)[-TRIAL_RATERS:]):
        model.score(data.profiles.take(busiest))

    published = asdict(model.config_type())
    changed = {key: value for key, value in asdict(model.config).items() if value != published[key]}
    del model  # before the rebuild fits its own
    with transaction.atomic():
        state = SiteState.objects.select_for_update().get()
        SiteState.change(
            chosen_algorithm=name if job.arguments["make_default"] else state.chosen_algorithm,
            parameters={key: own for key, own in (state.parameters | {name: changed}).items() if own},
            tuned_at=None,
        )
        changes.catalogue_changed(at_once=False)
    builds.rebuild(progress)
    return {}


def run_evaluation(job: Job, progress: Progress) -> dict[str, Any]:
    """Leaves the report as the job's file."""
    from recommender.evaluation.html import html_report  # Matplotlib is slow to import

    options, parameters = dict(job.arguments), SiteState.load().parameters
    entries = {name: Entry(name, parameters.get(name, {})) for name in options.pop("algorithms")}
    results = evaluate(read_shareable(progress), Plan(entries, **options), progress, "this site")
    progress("Drawing the report", 0, 1)
    jobs.attach(job, "report.html", io.BytesIO(html_report(results).encode()))
    return {}
