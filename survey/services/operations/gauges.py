"""The state of the site as Prometheus gauges. None of them reads the ratings table."""

import shutil
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Count
from prometheus_client.core import GaugeMetricFamily

from survey.models import Item, Job, User
from survey.services.engine import status


def collect() -> Iterator[GaugeMetricFamily]:
    state = status.read()
    ratings = state.snapshot.data.profiles.ratings.nnz if state.snapshot else None
    for name, meaning, value in [
        ("films", "Films in the catalogue.", Item.objects.count()),
        ("users", "Accounts and imported raters.", User.objects.count()),
        ("stale_users", "People whose stored results are old.", status.count_stale_users()),
        ("snapshot_ratings", "Ratings in the snapshot.", ratings),
        ("snapshot_changes_behind", "Changes that it lacks.", state.changes_behind),
        ("snapshot_failing", "1 while builds fail.", int(bool(state.build_error))),
        ("snapshot_build_seconds", "How long it took to build.", state.build_seconds),
        (
            "snapshot_timestamp_seconds",
            "When it was built.",
            state.built_at.timestamp() if state.built_at else None,
        ),
        (
            "worker_timestamp_seconds",
            "When a worker last swept; 0 if none has.",
            state.worker_seen_at.timestamp() if state.worker_seen_at else 0,
        ),
        ("free_bytes", "Space left for the data directory.", shutil.disk_usage(settings.DATA_DIR).free),
    ]:
        if value is not None:
            yield GaugeMetricFamily(f"tagrec_{name}", meaning, value)
    jobs = GaugeMetricFamily("tagrec_jobs", "Background jobs.", labels=["status"])
    counts = dict(Job.objects.order_by().values_list("status").annotate(Count("pk")))
    for kind in Job.Status.values:
        jobs.add_metric([kind], counts.get(kind, 0))
    yield jobs
