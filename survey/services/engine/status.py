"""How the snapshot and the workers are doing, for the dashboard, /healthz and /metrics. It builds nothing."""

from dataclasses import dataclass
from datetime import datetime

from survey.models.engine.state import SiteState
from survey.services.engine import builds, results
from survey.services.engine.snapshot import Snapshot


@dataclass(frozen=True)
class Status:
    snapshot: Snapshot | None
    built_at: datetime | None
    build_seconds: float
    build_error: str
    next_attempt: datetime | None
    changes_behind: int
    has_worker: bool
    worker_seen_at: datetime | None


def read() -> Status:
    state = SiteState.load()
    return Status(
        builds.published(state),
        state.snapshot_at,
        state.snapshot_seconds,
        state.build_error,
        builds.next_attempt(state),
        state.changes - state.snapshot_changes,
        state.has_worker,
        state.worker_seen_at,
    )


def has_worker() -> bool:
    return SiteState.load().has_worker


def builds_fail() -> bool:
    return SiteState.objects.exclude(build_error="").exists()


def count_stale_users() -> int:
    return results.stale_users(SiteState.load().snapshot).count()
