"""What there is to say about one tag."""

from dataclasses import dataclass

import numpy as np

from survey.models import SiteState, Tag, User
from survey.services.catalogue.listing import Listing
from survey.services.engine import builds
from survey.services.engine.cache import Memo
from survey.services.operations import bulk

RELATED_TAGS = 10
RARITY_FILMS = 10  # added to a tag's films, so that two chance meetings do not outrank a steady companion

_related: Memo[list[str]] = Memo(2000)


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


def record(user: User, item_ids: np.ndarray) -> Record:
    rated, stars = bulk.read_columns(user.ratings.all(), item_id=np.int64, stars=np.float64)
    own = stars[np.isin(rated, item_ids)]
    return Record(len(own), *(float(some.mean()) if len(some) else None for some in (own, stars)))


def is_private(user: User, name: str) -> bool:
    """Whether they have used this tag, and no film carries it in public."""
    return user.taggings.filter(tag__name=name).exists() and not len(Listing().with_tag(name))


def related(name: str) -> list[str]:
    """The public tags whose films are most nearly this one's, by a shrunken cosine."""
    snapshot = builds.current(SiteState.load())
    catalogue, item_tags = snapshot.data.catalogue, snapshot.data.item_tags

    def closest() -> list[str]:
        if (tag := catalogue.tag_positions.get(name)) is None:
            return []
        films = np.searchsorted(item_tags.indptr, np.flatnonzero(item_tags.indices == tag), side="right") - 1
        shared = np.bincount(item_tags[films].indices, minlength=len(catalogue.tags))
        shared[tag] = 0
        others = np.flatnonzero(shared >= (2 if shared.max() > 1 else 1))  # one shared film may be chance
        cosine = shared[others] / np.sqrt(np.bincount(item_tags.indices)[others] + RARITY_FILMS)
        return [catalogue.tags[other] for other in others[np.argsort(-cosine, kind="stable")[:RELATED_TAGS]]]

    names = _related.get((snapshot.folder, name), closest)
    # A slow snapshot still holds a tag for a while after an editor hides it.
    hidden = set(Tag.objects.filter(name__in=names, status=Tag.Status.HIDDEN).values_list("name", flat=True))
    return [other for other in names if other not in hidden]
