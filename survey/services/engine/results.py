"""Each person's stored models, patterns and lists: workers write them, and pages read them while current."""

from collections.abc import Sequence
from typing import Any, TypedDict, cast

import numpy as np
from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Greatest
from django.utils import timezone

from recommender.algorithms.enriched import ClassModel, Enriched, UserModel
from recommender.profiles import Profiles
from recommender.steering import PICK
from survey.models import User
from survey.models.engine.results import StoredList, StoredModel, StoredPatterns
from survey.models.engine.state import SiteState
from survey.services.engine import builds
from survey.services.engine.cache import cached
from survey.services.engine.site import Scorer, Site
from survey.services.operations import outages


class Models(TypedDict):
    """One person's. Each maps "positive" and "negative" to that class's part, as StoredModel does."""

    initial: dict[str, list[str]]  # the tags that most of the class's films carry come first
    enriched: dict[str, list[str]]
    neighbours: dict[str, dict[str, list[Any]]]


def stale_users(snapshot: int) -> QuerySet[User]:
    return User.objects.filter(Q(built_version__lt=F("version")) | Q(built_snapshot__lt=snapshot))


def refresh(user_ids: Sequence[int]) -> int:
    """Rebuild whichever of these people are stale, and say how many. Safe to repeat and to run late."""
    site = Site.current()
    # Versions are read before ratings, so a result is never stamped newer than it is.
    stale = stale_users(site.snapshot.number).filter(pk__in=user_ids)
    versions = dict(stale.order_by("pk").values_list("pk", "version"))
    if not versions:
        return 0
    scorer = site.scorer_of_many(list(versions))
    enriched = cast(Enriched, site.snapshot.model(Enriched.name))
    built: list[UserModel] = []

    def score_and_keep_models(block: Profiles) -> np.ndarray:
        scores, user_models = enriched.score_with_models(block)
        built.extend(user_models)
        return scores

    ranked = {
        name: scorer.lists(name, score=score_and_keep_models if name == Enriched.name else None)
        for name in builds.stored_algorithms(site.default_algorithm)
    }
    stamps = [
        {"user_id": user_id, "version": version, "snapshot": site.snapshot.number}
        for user_id, version in versions.items()
    ]
    models = [
        StoredModel(**stamp, **_named(scorer, model)) for stamp, model in zip(stamps, built, strict=True)
    ]
    lists = [
        StoredList(**stamp, algorithm=algorithm, ranking=entries.tobytes())
        for algorithm, everyones in ranked.items()
        for stamp, entries in zip(stamps, everyones, strict=True)
    ]
    return store(models, lists)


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
        update_fields=["version", "snapshot", *Models.__annotations__],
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


def up_to_date_member(user_id: int) -> User | None:
    """The member, unless they have changed something since their results were stored."""
    return User.objects.filter(pk=user_id, source=None, built_version=F("version")).first()


def list_of(site: Site, user: User, algorithm: str) -> np.ndarray:
    """Their top N as stored or, if that is stale, worked out now."""
    stored = _current(StoredList, site, user).filter(algorithm=algorithm)
    for ranking in stored.values_list("ranking", flat=True):
        return np.frombuffer(ranking, PICK)
    return site.scorer(user).lists(algorithm)[0]


def models_of(site: Site, user: User, min_support: float) -> Models:
    """Their models as stored. They are worked out now if stale, or if stored for another support."""
    if min_support == site.snapshot.model(Enriched.name).config.min_support:
        for stored in _current(StoredModel, site, user).values(*Models.__annotations__):
            return cast(Models, stored)
    return _work_out_models(site, user, min_support)


def patterns_of(site: Site, user: User, support: int) -> dict[str, Any] | None:
    return (
        _current(StoredPatterns, site, user).filter(support=support).values_list("classes", flat=True).first()
    )


def store_patterns(site: Site, user: User, support: int, classes: dict[str, Any]) -> None:
    stamp = {"user": user, "support": support}
    with outages.ignored(), transaction.atomic():
        if User.objects.select_for_update(no_key=True).filter(pk=user.pk, version=user.version).exists():
            StoredPatterns.objects.filter(**stamp, snapshot__lte=site.snapshot.number).delete()
            fresh = StoredPatterns(
                **stamp, version=user.version, snapshot=site.snapshot.number, classes=classes
            )
            StoredPatterns.objects.bulk_create([fresh], ignore_conflicts=True)


@transaction.atomic
def drop_before(snapshot: int) -> None:
    """Results that are still being computed carry an older version or snapshot, and so will be refused."""
    list(User.objects.select_for_update(no_key=True).order_by("pk").values_list("pk"))  # as writers lock
    User.objects.update(version=F("version") + 1, built_snapshot=Greatest("built_snapshot", snapshot))
    for results in (StoredModel, StoredPatterns, StoredList):
        results.objects.filter(snapshot__lt=snapshot).delete()
    SiteState.change(refresh_seen_at=None)


def _current(kind: Any, site: Site, user: User) -> QuerySet[Any, Any]:
    rows = kind.objects.filter(user=user, version=user.version, snapshot=site.snapshot.number)
    return rows.none() if site.is_behind else rows


@cached(100)
def _work_out_models(site: Site, user: User, min_support: float) -> Models:
    enriched = cast(Enriched, site.snapshot.model(Enriched.name, min_support=min_support))
    scorer = site.scorer(user)
    return _named(scorer, enriched.user_models(scorer.profiles)[0])


def _named(scorer: Scorer, model: UserModel) -> Models:
    data = scorer.site.data

    def names(tags: np.ndarray) -> list[str]:
        return [data.catalogue.tags[tag] for tag in tags.tolist()]

    def commonest_first(part: ClassModel) -> np.ndarray:
        films = np.bincount(scorer.item_tags[part.items].indices, minlength=len(data.catalogue.tags))
        return part.initial_tags[np.argsort(-films[part.initial_tags], kind="stable")]

    classes = {"positive": model.positive, "negative": model.negative}
    return Models(
        initial={side: names(commonest_first(part)) for side, part in classes.items()},
        enriched={side: names(part.enriched_tags) for side, part in classes.items()},
        neighbours={
            side: {
                "users": data.user_ids[part.neighbours].tolist(),
                "similarities": part.similarities.round(6).tolist(),
            }
            for side, part in classes.items()
        },
    )
