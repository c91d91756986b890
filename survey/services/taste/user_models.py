"""A person's model as they are shown it: patterns, similar raters, and what those raters added."""

from typing import Any, Literal, TypedDict, cast

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from recommender import patterns
from recommender.algorithms.enriched import ClassModel, Enriched
from recommender.errors import InputError
from recommender.maths.sparse import row_columns
from recommender.privacy import CROWD
from survey.models import SiteState, StoredPatterns, User
from survey.services.engine import builds, scoring
from survey.services.engine.cache import Memo
from survey.services.engine.snapshot import Snapshot
from survey.services.operations import outages

SUPPORTS = (20, 30)
MOST_ENRICHED_PATTERNS, MOST_EXAMPLES = 300, 3

Side = Literal["positive", "negative"]
SIDES: tuple[Side, Side] = ("positive", "negative")

_mined: Memo[patterns.Patterns] = Memo(2000)


class Example(TypedDict):
    item: int  # a film that the person rated
    stars: float


class Pattern(TypedDict):
    tags: list[str]
    count: int  # of the class's films that carry them all
    support: float
    examples: list[Example]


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


def describe(user: User, support: int = SUPPORTS[0], *, enriched_patterns: bool = True) -> Taste:
    """From the stored patterns if they are current; otherwise mined and stored now.

    Enriched patterns take mining every neighbour's films. Unless asked for, their lists may be empty.
    """
    if support not in SUPPORTS:
        raise InputError(_("Support must be 20 or 30 per cent."))
    state = SiteState.load()
    builds.current(state)
    stored = StoredPatterns.objects.filter(
        user=user, support=support, version=user.version, snapshot=state.snapshot
    )
    classes = None if state.catalogue_is_ahead else stored.values_list("classes", flat=True).first()
    if classes is None or (enriched_patterns and "enriched_patterns" not in classes["positive"]):
        scene = scoring.scene(state, [user.pk])
        enriched = cast(Enriched, scene.snapshot.model(Enriched.name, min_support=support / 100))
        (model,) = enriched.user_models(scene.profiles)
        classes = {side: _own_class(scene, side, getattr(model, side), support) for side in SIDES}
        if enriched_patterns:
            for side in SIDES:
                classes[side] |= _enriched_class(scene, side, getattr(model, side), support)
        with outages.dispensable():
            _store(user, support, scene.snapshot.number, classes)
    for side in SIDES:
        classes[side] = {"enriched_patterns": [], "enriched_patterns_cut": False} | classes[side]
    _name_neighbours(classes)
    return Taste(support=support, positive=classes["positive"], negative=classes["negative"])


def examples(ids: np.ndarray, stars: np.ndarray, order: np.ndarray) -> list[Example]:
    """The few films that are lowest in `order`."""
    first = np.argsort(order, kind="stable")[:MOST_EXAMPLES]
    return [Example(item=int(ids[film]), stars=float(stars[film])) for film in first]


def _own_class(scene: scoring.Scene, side: Side, model: ClassModel, support: int) -> dict[str, Any]:
    data, ratings = scene.snapshot.data, scene.profiles.ratings
    own = _mine(scene.snapshot, model.items, support)
    ids, stars = data.catalogue.ids[model.items], ratings.data[np.searchsorted(ratings.indices, model.items)]
    carries = data.item_tags[model.items][:, model.initial_tags].toarray().T > 0
    order = -stars if side == "positive" else stars.copy()
    listed = []
    for pattern in own.patterns:
        films = np.flatnonzero(carries[np.searchsorted(model.initial_tags, pattern.tags)].all(axis=0))
        shown = examples(ids[films], stars[films], order[films])
        # Films once shown step back, so that the same three do not stand for every pattern.
        order[np.searchsorted(ids, [film["item"] for film in shown])] += 1
        tags = _names(scene.snapshot, pattern.tags)
        listed.append(
            Pattern(tags=tags, count=pattern.count, support=pattern.count / own.films, examples=shown)
        )
    return {
        "films": own.films,
        "tags": _names(scene.snapshot, model.initial_tags[np.argsort(-carries.sum(axis=1), kind="stable")]),
        "patterns": listed,
        "patterns_cut": own.cut,
        "neighbours": list(
            zip(data.user_ids[model.neighbours].tolist(), model.similarities.tolist(), strict=True)
        ),
        "enriched_tags": _names(scene.snapshot, model.enriched_tags),
    }


def _enriched_class(scene: scoring.Scene, side: Side, model: ClassModel, support: int) -> dict[str, Any]:
    snapshot = scene.snapshot
    neighbours = snapshot.data.profiles.take(model.neighbours)
    their_films = neighbours.positives if side == "positive" else neighbours.negatives
    theirs = [_mine(snapshot, row_columns(their_films, row), support) for row in range(len(neighbours))]
    added = patterns.enriching(
        snapshot.data.item_tags, model.items, support / 100, [listed.patterns for listed in theirs]
    )
    # A pattern that fits fewer films would name them, and a new tag outside ET comes from too few people.
    fits = patterns.count_films(snapshot.data.item_tags[scene.available], [found.pattern for found in added])
    learned = set(model.enriched_tags.tolist())
    added = [
        found
        for found, films in zip(added, fits, strict=True)
        if films >= CROWD and learned.issuperset(found.new_tags)
    ]
    return {
        "enriched_patterns": [
            EnrichedPattern(
                tags=_names(snapshot, found.pattern.tags), new_tags=_names(snapshot, found.new_tags)
            )
            for found in added[:MOST_ENRICHED_PATTERNS]
        ],
        "enriched_patterns_cut": len(added) > MOST_ENRICHED_PATTERNS or any(listed.cut for listed in theirs),
    }


def _mine(snapshot: Snapshot, items: np.ndarray, support: int) -> patterns.Patterns:
    key = (snapshot.tags_digest, items.tobytes(), support)
    return _mined.get(key, lambda: patterns.mine(snapshot.data.item_tags, items, support / 100))


def _names(snapshot: Snapshot, tags: Any) -> list[str]:
    return [snapshot.data.catalogue.tags[tag] for tag in tags]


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
    people = User.objects.filter(pk__in=ids).only("public_name", "pseudonym", "shares_ratings")
    found = {
        person.pk: (person.shown_name, bool(person.simulated))
        for person in people.annotate(simulated=F("source__simulated"))
    }
    for side in SIDES:
        classes[side]["neighbours"] = [
            Neighbour(name=found[pk][0], similarity=similarity, simulated=found[pk][1])
            for pk, similarity in classes[side]["neighbours"]
            if pk in found
        ]
