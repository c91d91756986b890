"""What the default algorithm says about one film."""

from dataclasses import dataclass, field

import numpy as np

from recommender.dataset import positions
from recommender.ranking import NO_ITEM, best
from survey.models import Item, User
from survey.services.engine.cache import cached
from survey.services.engine.reasons import Explainer, Reason
from survey.services.engine.site import Site

SIMILAR_FILMS = 12
SPARE_FILMS = 28  # in case some are retired or gone


@dataclass(frozen=True)
class Prediction:
    """Empty for a film that is not in the snapshot yet."""

    stars: float | None = None
    score: float | None = None  # None for a film that is no candidate, such as one already rated
    reasons: list[Reason] = field(default_factory=list)


def predict(user: User, item: Item) -> Prediction:
    site = Site.current()
    data, profile = site.data, site.scorer(user).profiles
    film = positions(data.catalogue.ids, [item.pk])
    if film[0] < 0:
        return Prediction()
    model = site.snapshot.model(site.default_algorithm)
    predicted = float(model.predict_stars(profile, film)[0])
    has_basis = profile.whole.ratings.nnz or data.biases["items"][film[0]]
    stars = predicted if has_basis and np.isfinite(predicted) else None
    if film[0] in profile.known.indices or not np.isfinite(score := float(model.score(profile)[0, film[0]])):
        return Prediction(stars)
    return Prediction(
        stars, score, Explainer(data, profile).reasons(film[0], model.explain(profile, film)[0], score)
    )


def similar(item: Item) -> list[Item]:
    ranked = _closest(Site.current(), item.pk)
    items = Item.objects.filter(retired=False, private=False).in_bulk(ranked)
    return [items[pk] for pk in ranked if pk in items][:SIMILAR_FILMS]


@cached(2000)
def _closest(site: Site, item_id: int) -> list[int]:
    ids = site.data.catalogue.ids
    (film,) = positions(ids, [item_id])
    if film < 0:
        return []
    closeness = site.snapshot.model(site.default_algorithm).similar(film)
    closeness[film] = -np.inf
    found = best(closeness[None], SIMILAR_FILMS + SPARE_FILMS, floor=1e-6).items[0]
    return ids[found[found != NO_ITEM]].tolist()
