"""A person's model as they are shown it: patterns, similar raters, and what those raters added."""

from typing import Any, Literal, TypedDict, cast

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _

from recommender import patterns
from recommender.algorithms.enriched import ClassModel, Enriched
from recommender.errors import InputError
from recommender.sparse import row_columns
from survey.models import SiteState, StoredPatterns, User
from survey.services import scoring, snapshots
from survey.services.memo import Memo
from survey.services.snapshot_files import Snapshot

SUPPORTS = (20, 30)
MOST_ENRICHED_PATTERNS = 300

Side = Literal["positive", "negative"]
SIDES: tuple[Side, Side] = ("positive", "negative")

_mined: Memo[patterns.Patterns] = Memo(2000)


class Pattern(TypedDict):
    tags: list[str]
    count: int  # of the class's films that carry them all
    support: float


class EnrichedPattern(TypedDict):
    # Neither the neighbour's name nor their count is given: together with the tags they could name a film.
    tags: list[str]
    new_tags: list[str]


class Neighbour(TypedDict):
    name: str
    similarity: float
    simulated: bool


class TasteClass(TypedDict):
    films: int
    tags: list[str]
    patterns: list[Pattern]
    patterns_cut: bool
    neighbours: list[Neighbour]
    enriched_tags: list[str]
    enriched_patterns: list[EnrichedPattern]
    enriched_patterns_cut: bool


class Taste(TypedDict):
    support: int
    positive: TasteClass
    negative: TasteClass


def describe(user: User, support: int = SUPPORTS[0]) -> Taste:
    """From the stored patterns if they are current; otherwise mined and stored now."""
    if support not in SUPPORTS:
        raise InputError(_("Support must be 20 or 30 per cent."))
    state = SiteState.load()
    snapshots.current(state)
    stored = StoredPatterns.objects.filter(
        user=user, support=support, version=user.version, snapshot=state.snapshot
    )
    classes = None if state.catalogue_is_ahead else stored.values_list("classes", flat=True).first()
    if classes is None:
        scene = scoring.scene(state, [user.pk])
        enriched = cast(Enriched, scene.snapshot.model(Enriched.name, min_support=support / 100))
        (model,) = enriched.user_models(scene.profiles)
        classes = {side: _mine_class(scene.snapshot, side, getattr(model, side), support) for side in SIDES}
        _store(user, support, scene.snapshot.number, classes)
    _name_neighbours(classes)
    return Taste(support=support, positive=classes["positive"], negative=classes["negative"])


def _mine_class(snapshot: Snapshot, side: Side, model: ClassModel, support: int) -> dict[str, Any]:
    data, share = snapshot.data, support / 100

    def names(tags: Any) -> list[str]:
        return [data.catalogue.tags[tag] for tag in tags]

    def mine(items: np.ndarray) -> patterns.Patterns:
        key = (snapshot.tags_digest, items.tobytes(), support)
        return _mined.get(key, lambda: patterns.mine(data.item_tags, items, share))

    own, neighbours = mine(model.items), data.profiles.take(model.neighbours)
    their_films = neighbours.positives if side == "positive" else neighbours.negatives
    theirs = [mine(row_columns(their_films, row)) for row in range(len(neighbours))]
    added = patterns.enriching(data.item_tags, model.items, share, [listed.patterns for listed in theirs])
    return {
        "films": own.films,
        "tags": names(model.initial_tags),
        "patterns": [
            Pattern(tags=names(pattern.tags), count=pattern.count, support=pattern.count / own.films)
            for pattern in own.patterns
        ],
        "patterns_cut": own.cut,
        "neighbours": list(
            zip(data.user_ids[model.neighbours].tolist(), model.similarities.tolist(), strict=True)
        ),
        "enriched_tags": names(model.enriched_tags),
        "enriched_patterns": [
            EnrichedPattern(tags=names(found.pattern.tags), new_tags=names(found.new_tags))
            for found in added[:MOST_ENRICHED_PATTERNS]
        ],
        "enriched_patterns_cut": len(added) > MOST_ENRICHED_PATTERNS or any(listed.cut for listed in theirs),
    }


@transaction.atomic
def _store(user: User, support: int, snapshot: int, classes: dict[str, Any]) -> None:
    if User.objects.select_for_update(no_key=True).filter(pk=user.pk, version=user.version).exists():
        StoredPatterns.objects.filter(user=user, support=support, snapshot__lte=snapshot).delete()
        fresh = StoredPatterns(
            user=user, support=support, version=user.version, snapshot=snapshot, classes=classes
        )
        StoredPatterns.objects.bulk_create([fresh], ignore_conflicts=True)


def _name_neighbours(classes: dict[str, Any]) -> None:
    """Names are looked up at each reading, so that someone who has left is gone at once."""
    ids = {user_id for side in SIDES for user_id, _similarity in classes[side]["neighbours"]}
    people = User.objects.filter(pk__in=ids).values_list("pk", "pseudonym", "source__simulated")
    found = {pk: (name, bool(simulated)) for pk, name, simulated in people}
    for side in SIDES:
        classes[side]["neighbours"] = [
            Neighbour(name=found[pk][0], similarity=similarity, simulated=found[pk][1])
            for pk, similarity in classes[side]["neighbours"]
            if pk in found
        ]
