"""What there is to say about one tag."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from survey.models import Tag, User
from survey.services.engine.cache import cached
from survey.services.engine.site import Site
from survey.services.engine.tagged_films import is_on_a_film
from survey.services.operations import bulk
from survey.services.ratings import steering

RELATED_TAGS = 10
RARITY_FILMS = 10  # added to a tag's films, so that two chance meetings do not outrank a steady companion


@dataclass(frozen=True)
class Record:
    """Someone's ratings of a tag's films."""

    films: int
    mean: float | None
    overall: float | None  # their mean over every film

    @property
    def gap(self) -> float:
        """Between the two means as they are shown, to one decimal."""
        return round(round(self.mean or 0, 1) - round(self.overall or 0, 1), 1)


def describe(user: User, name: str, item_ids: np.ndarray) -> dict[str, Any]:
    """For the tag page and the API. A tag is private if they used it and no film carries it in public."""
    public = not user.taggings.filter(tag__name=name).exists() or is_on_a_film(user, name)
    return {
        "name": name,
        "public": public,
        "related": related(name) if public else [],
        "record": record(user, item_ids),
        "lean": steering.lean_of(user, name),
    }


def record(user: User, item_ids: np.ndarray) -> Record:
    rated, stars = bulk.read_columns(user.ratings.all(), item_id=np.int64, stars=np.float64)
    own = stars[np.isin(rated, item_ids)]
    return Record(len(own), *(float(some.mean()) if len(some) else None for some in (own, stars)))


def related(name: str) -> list[str]:
    """The public tags whose films are most nearly this one's, by a shrunken cosine."""
    names = _closest(Site.current(), name)
    # A slow snapshot still holds a tag for a while after an editor hides it.
    hidden = set(Tag.objects.filter(name__in=names, status=Tag.Status.HIDDEN).values_list("name", flat=True))
    return [other for other in names if other not in hidden]


@cached(2000)
def _closest(site: Site, name: str) -> list[str]:
    catalogue, item_tags = site.data.catalogue, site.data.item_tags
    if (tag := catalogue.tag_positions.get(name)) is None:
        return []
    films = np.searchsorted(item_tags.indptr, np.flatnonzero(item_tags.indices == tag), side="right") - 1
    shared = np.bincount(item_tags[films].indices, minlength=len(catalogue.tags))
    shared[tag] = 0
    others = np.flatnonzero(shared >= (2 if shared.max() > 1 else 1))  # one shared film may be chance
    cosine = shared[others] / np.sqrt(np.bincount(item_tags.indices)[others] + RARITY_FILMS)
    return [catalogue.tags[other] for other in others[np.argsort(-cosine, kind="stable")[:RELATED_TAGS]]]
