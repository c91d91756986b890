"""Storing people's models and lists."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from recommender.algorithms.enriched import ClassModel, Enriched, UserModel
from recommender.dataset import Dataset
from recommender.profiles import Profiles
from recommender.progress import Progress, silent
from survey.models import SiteState, StoredList, StoredModel, User
from survey.services.engine import builds, scoring

SHARD_SIZE = 200


def stale_users(state: SiteState) -> QuerySet[User]:
    return User.objects.filter(Q(built_version__lt=F("version")) | Q(built_snapshot__lt=state.snapshot))


def stale_shards(state: SiteState) -> list[list[int]]:
    """Everyone whose stored results are old, the recently active first."""
    ordered = stale_users(state).order_by(F("last_active").desc(nulls_last=True), "pk")
    ids = list(ordered.values_list("pk", flat=True))
    return [ids[start : start + SHARD_SIZE] for start in range(0, len(ids), SHARD_SIZE)]


def rebuild_everything(progress: Progress = silent) -> int:
    """A new snapshot, then everyone's models and lists. Returns the number of people."""
    builds.rebuild(progress)
    shards = stale_shards(SiteState.load())
    for done, shard in enumerate(shards, 1):
        refresh(shard)
        progress("Storing everyone's models and lists", done, len(shards))
    return User.objects.count()


def refresh(user_ids: Sequence[int]) -> int:
    """Rebuild whichever of these people are stale, and say how many. Safe to repeat and to run late."""
    state = SiteState.load()
    builds.current(state)
    # Versions are read before ratings, so a result is never stamped newer than it is.
    versions = dict(stale_users(state).filter(pk__in=user_ids).order_by("pk").values_list("pk", "version"))
    if not versions:
        return 0
    scene = scoring.scene(state, list(versions))
    enriched = cast(Enriched, scene.snapshot.model(Enriched.name))
    built: list[UserModel] = []

    def score_and_keep_models(block: Profiles) -> np.ndarray:
        scores, user_models = enriched.score_with_models(block)
        built.extend(user_models)
        return scores

    ranked = {
        name: scene.lists(name, score=score_and_keep_models if name == Enriched.name else None)
        for name in builds.stored_algorithms(state)
    }
    stamps = [
        {"user_id": user_id, "version": version, "snapshot": scene.snapshot.number}
        for user_id, version in versions.items()
    ]
    models = [
        StoredModel(**stamp, **_model_fields(scene.snapshot.data, model))
        for stamp, model in zip(stamps, built, strict=True)
    ]
    lists = [
        StoredList(**stamp, algorithm=algorithm, ranking=entries.tobytes())
        for algorithm, everyones in ranked.items()
        for stamp, entries in zip(stamps, everyones, strict=True)
    ]
    return store(models, lists)


def _model_fields(data: Dataset, model: UserModel) -> dict[str, Any]:
    def names(tags: np.ndarray) -> list[str]:
        return [data.catalogue.tags[tag] for tag in tags.tolist()]

    classes: dict[str, ClassModel] = {"positive": model.positive, "negative": model.negative}
    return {
        "initial": {side: names(part.initial_tags) for side, part in classes.items()},
        "enriched": {side: names(part.enriched_tags) for side, part in classes.items()},
        "neighbours": {
            side: {
                "users": data.user_ids[part.neighbours].tolist(),
                "similarities": part.similarities.round(6).tolist(),
            }
            for side, part in classes.items()
        },
    }


@transaction.atomic
def store(models: list[StoredModel], lists: list[StoredList]) -> int:
    """Write the results of one snapshot, except for people who have gone or who have newer ones."""
    snapshot = models[0].snapshot
    versions = {model.user_id: model.version for model in models}
    people = User.objects.select_for_update(no_key=True).filter(pk__in=versions).order_by("pk")
    accepted = {
        pk
        for pk, built_version, built_snapshot in people.values_list("pk", "built_version", "built_snapshot")
        if versions[pk] >= built_version and snapshot >= built_snapshot
    }
    StoredModel.objects.bulk_create(
        [model for model in models if model.user_id in accepted],
        update_conflicts=True,
        unique_fields=["user"],
        update_fields=["version", "snapshot", "initial", "enriched", "neighbours"],
    )
    StoredList.objects.bulk_create(
        [entry for entry in lists if entry.user_id in accepted],
        update_conflicts=True,
        unique_fields=["user", "algorithm"],
        update_fields=["version", "snapshot", "ranking"],
    )
    just_stored = StoredModel.objects.filter(user=OuterRef("pk")).values("version")
    User.objects.filter(pk__in=accepted).update(
        built_version=Subquery(just_stored), built_snapshot=snapshot, last_run=timezone.now()
    )
    return len(accepted)
