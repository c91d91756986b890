"""The site's default algorithm and each algorithm's parameters, as an admin has set them."""

from dataclasses import asdict
from typing import Any

import numpy as np
from django.db import transaction

from recommender import registry
from recommender.progress import Progress
from survey.models import Job
from survey.models.engine.state import SiteState
from survey.services.engine import builds, changes
from survey.services.engine.site import Site

TRIAL_RATERS = 5


def default() -> str:
    return SiteState.load().default_algorithm


def parameters() -> dict[str, dict[str, Any]]:
    """By algorithm, those that an admin has changed."""
    return SiteState.load().parameters


def run_job(job: Job, progress: Progress) -> dict[str, Any]:
    """Settings are saved only once they have been fitted, so a failure or a killed worker changes nothing."""
    name = job.arguments["algorithm"]
    model = registry.create(name, **job.arguments["parameters"])
    progress("Trying the settings on the site's data", 0, 1)
    data = Site.current().data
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
