"""Building, publishing and finding the current snapshot."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from recommender.algorithms.enriched import Enriched
from recommender.dataset import Dataset, positions
from recommender.errors import InputError
from recommender.progress import Progress, silent
from survey.models import Item, Job
from survey.models.engine.state import SiteState
from survey.services.engine import site_data, site_figures
from survey.services.engine.snapshot import Snapshot, remove_all_but
from survey.services.operations import bulk, outages
from survey.services.operations.locks import exclusive

DEBOUNCE_SECONDS = 10
DEBOUNCE_BUILDS = 20  # new ratings alone keep a worker fitting for a twentieth of its time at most
QUICK_BUILD_SECONDS = 2.0
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=10), timedelta(hours=1)  # between builds that fail
RETUNE_GROWTH, RETUNE_AGE = 0.25, timedelta(days=7)

_mapped: Snapshot | None = None


def stored_algorithms(default: str) -> list[str]:
    """Those whose lists workers store. Any other is fitted when somebody first asks for it."""
    return list(dict.fromkeys([Enriched.name, default]))


def catch_up(catalogue_changes: int) -> tuple[SiteState, Snapshot]:
    """The published snapshot, built now unless it holds that many changes; and the state that names it."""
    with exclusive("snapshot"):
        return _catch_up(catalogue_changes)


def catch_up_if_quick(*, wait: bool = True) -> bool:
    """Whether it was tried. A failure is recorded, and the old snapshot goes on serving."""
    state = SiteState.load()
    if not (
        state.snapshot_folder and state.catalogue_is_ahead and state.snapshot_seconds < QUICK_BUILD_SECONDS
    ):
        return False
    with outages.ignored(), exclusive("snapshot", wait=wait) as had:
        if had:
            _catch_up(state.catalogue_changes)
    return True


def _catch_up(catalogue_changes: int) -> tuple[SiteState, Snapshot]:
    state = SiteState.load()
    snapshot = published(state)
    if snapshot and state.snapshot_catalogue_changes >= catalogue_changes:
        return state, snapshot
    if next_attempt(state):
        raise outages.Unavailable(f"The snapshot cannot be built: {state.build_error}")
    snapshot = _build(state)
    return SiteState.load(), snapshot


def purge(drop_results_before: Callable[[int], None]) -> None:
    """Catch up, and remove every older snapshot. If the build fails, the published one goes too."""
    needed = SiteState.load().catalogue_changes
    with exclusive("snapshot"):  # waits for any build that began before they left
        try:
            _catch_up(needed)
        finally:
            state = SiteState.load()
            is_clean = state.snapshot_catalogue_changes >= needed
            remove_all_but(state.snapshot_folder if is_clean else "")
            drop_results_before(state.snapshot if is_clean else state.snapshot + 1)


def published(state: SiteState) -> Snapshot | None:
    global _mapped
    snapshot = _mapped
    if snapshot is None or snapshot.folder != state.snapshot_folder or not snapshot.is_intact():
        snapshot = None
        with suppress(OSError):
            snapshot = Snapshot(state.snapshot, state.snapshot_folder)
        _mapped = snapshot
    return snapshot


def is_due(state: SiteState) -> bool:
    snapshot = published(state)
    if snapshot is None or state.catalogue_is_ahead or state.snapshot_at is None:
        return True
    if _is_due_for_tuning(state, snapshot.data.profiles.ratings.nnz):
        return True  # a request built it, and requests do not wait for tuning
    age = (timezone.now() - state.snapshot_at).total_seconds()
    pause = max(DEBOUNCE_SECONDS, DEBOUNCE_BUILDS * state.snapshot_seconds)
    return state.changes != state.snapshot_changes and age >= pause


def rebuild_if_due() -> bool:
    with exclusive("snapshot", wait=False) as had:
        state = SiteState.load()
        if due := had and not next_attempt(state) and is_due(state):
            _build(state, may_tune=True)
        return due


def rebuild(progress: Progress = silent) -> Snapshot:
    with exclusive("snapshot"):
        return _build(SiteState.load(), progress, may_tune=True)


def next_attempt(state: SiteState) -> datetime | None:
    """When a build that keeps failing is tried again, or None if it may be now. Each pause doubles."""
    if state.build_attempts < 2 or state.build_tried_at is None:
        return None
    pause = min(FIRST_PAUSE * 2 ** min(state.build_attempts - 2, 20), LONGEST_PAUSE)
    return due if (due := state.build_tried_at + pause) > timezone.now() else None


def _build(state: SiteState, progress: Progress = silent, *, may_tune: bool = False) -> Snapshot:
    """A failure leaves the published snapshot alone, and gives back the space that ratings may need."""
    killed = _("The last build was stopped before it ended. The machine may be short of memory.")
    SiteState.change(
        build_attempts=state.build_attempts + 1,
        build_tried_at=timezone.now(),
        build_error=state.build_error or (killed if state.build_attempts else ""),
    )
    try:
        return _build_and_publish(state, progress, may_tune)
    except Exception as error:
        remove_all_but(state.snapshot_folder)
        cause = _("The machine ran out of memory.") if isinstance(error, MemoryError) else repr(error)
        with outages.ignored():
            SiteState.change(build_tried_at=timezone.now(), build_error=cause)
        raise


def _build_and_publish(state: SiteState, progress: Progress, may_tune: bool) -> Snapshot:
    """`state` was read before the data is, so the snapshot holds at least the changes that it counts."""
    global _mapped
    began = time.monotonic()
    names = stored_algorithms(state.default_algorithm)
    remove_all_but(state.snapshot_folder)
    progress("Building the snapshot", 0, len(names) + 1)
    data = site_data.read_site()
    figures, data = site_figures.count(data), site_data.training_data(data)
    tune = may_tune and _is_due_for_tuning(state, data.profiles.ratings.nnz)
    snapshot = Snapshot.create(
        state.snapshot + 1, data, figures, state.parameters, None if tune else state.tunings
    )
    for done, name in enumerate(names, 1):
        progress("Building the snapshot", done, len(names) + 1)
        try:
            snapshot.model(name)
        except (InputError, MemoryError, ArithmeticError, ValueError) as error:
            if not _undo_choice(state, name, error):
                raise
            return _build_and_publish(state, progress, may_tune)
    seconds = time.monotonic() - began
    if tune:
        tunings = {name: found for name in names if (found := snapshot.model(name).tuning)}
        SiteState.change(tunings=tunings, tuned_at=timezone.now(), tuned_ratings=data.profiles.ratings.nnz)
    _count_ratings(snapshot.data)
    SiteState.change(
        snapshot=snapshot.number,
        snapshot_folder=snapshot.folder,
        snapshot_changes=state.changes,
        snapshot_catalogue_changes=state.catalogue_changes,
        snapshot_at=timezone.now(),
        snapshot_seconds=seconds,
        build_attempts=0,
        build_error="",
        refresh_seen_at=None,
    )
    remove_all_but(snapshot.folder)
    progress("Building the snapshot", len(names) + 1, len(names) + 1)
    snapshot.is_draft = False
    _mapped = snapshot
    return snapshot


def _undo_choice(state: SiteState, name: str, error: Exception) -> bool:
    """Drop an admin's settings that the data has outgrown, leaving a failed job. False if there were none."""
    was_default = name == state.chosen_algorithm
    if not (was_default or name in state.parameters):
        return False
    Job.objects.create(
        kind="choose_algorithm",
        arguments={
            "algorithm": name,
            "parameters": state.parameters.pop(name, {}),
            "make_default": was_default,
        },
        status=Job.Status.FAILED,
        error=_("%(name)s could no longer be fitted, so the site went back to its defaults: %(cause)s")
        % {"name": name, "cause": str(error) or type(error).__name__},
        finished=timezone.now(),
    )
    SiteState.change(
        chosen_algorithm="" if was_default else state.chosen_algorithm, parameters=state.parameters
    )
    state.refresh_from_db()
    return True


def _is_due_for_tuning(state: SiteState, ratings: int) -> bool:
    if state.tuned_at is None or abs(ratings - state.tuned_ratings) > RETUNE_GROWTH * state.tuned_ratings:
        return True
    return timezone.now() - state.tuned_at > RETUNE_AGE


def _count_ratings(data: Dataset) -> None:
    ids, stored = bulk.read_columns(Item.objects.all(), id=np.int64, rating_count=np.int64)
    # The extra zero is for films added since, which stand at position -1.
    counts = np.append(data.profiles.item_counts, 0)[positions(data.catalogue.ids, ids)]
    ids, counts = ids[counts != stored], counts[counts != stored]
    for batch in bulk.batches(len(ids)):
        with transaction.atomic():
            bulk.update(Item, "rating_count", ids[batch], counts[batch])
