"""A person's model as they are shown it: patterns, similar raters, and what those raters added."""

from typing import Any, Literal, TypedDict

import numpy as np
from django.db.models import F
from django.utils.translation import gettext as _
from scipy.sparse import csr_array

from recommender import patterns
from recommender.dataset import positions
from recommender.errors import InputError
from recommender.maths.sparse import row_columns
from recommender.privacy import CROWD
from recommender.profiles import Profiles
from survey.models import User
from survey.services.engine import results
from survey.services.engine.cache import cached
from survey.services.engine.results import Models
from survey.services.engine.site import Scorer, Site

SUPPORTS = (20, 30)
MOST_ENRICHED_PATTERNS, MOST_EXAMPLES = 300, 3

Side = Literal["positive", "negative"]
SIDES: tuple[Side, Side] = ("positive", "negative")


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


def describe(site: Site, user: User, support: int = SUPPORTS[0], *, enriched_patterns: bool = True) -> Taste:
    """From the stored models and patterns if they are current; otherwise worked out now.

    Enriched patterns take mining every neighbour's films. Unless asked for, their lists may be empty.
    """
    if support not in SUPPORTS:
        raise InputError(_("Support must be 20 or 30 per cent."))
    models, classes = results.models_of(site, user, support / 100), results.patterns_of(site, user, support)
    if classes is None or (enriched_patterns and "enriched_patterns" not in classes["positive"]):
        scorer = site.scorer(user)
        classes = {side: _own_patterns(scorer, side, support) for side in SIDES}
        if enriched_patterns:
            for side in SIDES:
                classes[side] |= _enriched_patterns(scorer, side, models, support)
        results.store_patterns(site, user, support, classes)
    neighbours = _name_neighbours(models)
    for side in SIDES:
        classes[side] = {"enriched_patterns": [], "enriched_patterns_cut": False} | classes[side]
        classes[side] |= {
            "tags": models["initial"][side],
            "enriched_tags": models["enriched"][side],
            "neighbours": neighbours[side],
        }
    return Taste(support=support, positive=classes["positive"], negative=classes["negative"])


def examples(ids: np.ndarray, stars: np.ndarray, order: np.ndarray) -> list[Example]:
    """The few films that are lowest in `order`."""
    first = np.argsort(order, kind="stable")[:MOST_EXAMPLES]
    return [Example(item=int(ids[film]), stars=float(stars[film])) for film in first]


def _own_patterns(scorer: Scorer, side: Side, support: int) -> dict[str, Any]:
    site, ratings, items = scorer.site, scorer.profiles.whole.ratings, _films(scorer.profiles, side).indices
    own = patterns.mine(scorer.item_tags, items, support / 100)
    ids, stars = scorer.item_ids[items], ratings.data[np.searchsorted(ratings.indices, items)]
    used = sorted({tag for pattern in own.patterns for tag in pattern.tags})
    carries = scorer.item_tags[items][:, used].toarray().T > 0
    order = -stars if side == "positive" else stars.copy()
    listed = []
    for pattern in own.patterns:
        films = np.flatnonzero(carries[np.searchsorted(used, pattern.tags)].all(axis=0))
        shown = examples(ids[films], stars[films], order[films])
        # Films once shown step back, so that the same three do not stand for every pattern.
        order[films[np.argsort(order[films], kind="stable")[:MOST_EXAMPLES]]] += 1
        tags = _names(site, pattern.tags)
        listed.append(
            Pattern(tags=tags, count=pattern.count, support=pattern.count / own.films, examples=shown)
        )
    return {"films": own.films, "patterns": listed, "patterns_cut": own.cut}


def _enriched_patterns(scorer: Scorer, side: Side, models: Models, support: int) -> dict[str, Any]:
    site, data = scorer.site, scorer.site.data
    neighbours = data.profiles.take(positions(data.user_ids, models["neighbours"][side]["users"]))
    theirs = [
        _mine(site, row_columns(_films(neighbours, side), row), support) for row in range(len(neighbours))
    ]
    items = _films(scorer.profiles, side).indices
    added = patterns.enriching(scorer.item_tags, items, support / 100, [listed.patterns for listed in theirs])
    # A pattern that fits fewer films would name them, and a new tag outside ET comes from too few people.
    fits = patterns.count_films(data.item_tags[scorer.available], [found.pattern for found in added])
    learned = set(models["enriched"][side])
    added = [
        found
        for found, films in zip(added, fits, strict=True)
        if films >= CROWD and learned.issuperset(_names(site, found.new_tags))
    ]
    return {
        "enriched_patterns": [
            EnrichedPattern(tags=_names(site, found.pattern.tags), new_tags=_names(site, found.new_tags))
            for found in added[:MOST_ENRICHED_PATTERNS]
        ],
        "enriched_patterns_cut": len(added) > MOST_ENRICHED_PATTERNS or any(listed.cut for listed in theirs),
    }


def _films(profiles: Profiles, side: Side) -> csr_array:
    return profiles.whole.positives if side == "positive" else profiles.whole.negatives


@cached(2000, "film tags")
def _mine(site: Site, items: np.ndarray, support: int) -> patterns.Patterns:
    return patterns.mine(site.data.item_tags, items, support / 100)


def _names(site: Site, tags: Any) -> list[str]:
    return [site.data.catalogue.tags[tag] for tag in tags]


def _name_neighbours(models: Models) -> dict[str, list[Neighbour]]:
    """Names are looked up at each reading, so that someone who has left is gone at once."""
    ids = {user_id for listed in models["neighbours"].values() for user_id in listed["users"]}
    people = User.objects.filter(pk__in=ids).only("public_name", "pseudonym", "shares_ratings")
    found = {
        person.pk: (person.shown_name, bool(person.simulated))
        for person in people.annotate(simulated=F("source__simulated"))
    }
    return {
        side: [
            Neighbour(name=found[pk][0], similarity=similarity, simulated=found[pk][1])
            for pk, similarity in zip(listed["users"], listed["similarities"], strict=True)
            if pk in found
        ]
        for side, listed in models["neighbours"].items()
    }
