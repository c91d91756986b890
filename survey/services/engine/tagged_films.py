"""The films that carry a tag in public, from the database: a snapshot may be a moment behind."""

import numpy as np
from django.db.models import Count, Sum

from survey.models import GenredItem, Item, Tag, TaggedItem, Tagging, User
from survey.models.ratings import is_public
from survey.services.engine.cache import Stamp, cached
from survey.services.operations.bulk import as_subquery, film_ids


def films_with_tag(stamp: Stamp, name: str, *, even_if_hidden: bool = False) -> np.ndarray:
    """The ascending ids of the films with this tag or genre, private films too. A hidden tag is on none."""
    tags = Tag.objects.all() if even_if_hidden else Tag.objects.exclude(status=Tag.Status.HIDDEN)
    tag_id = tags.filter(name=name).values_list("pk", flat=True).first() or 0
    # Adding or removing a tagging is no catalogue change, but its id is never used again.
    taggings = Tagging.objects.filter(tag=tag_id).aggregate(Count("pk"), Sum("pk"))
    return _read(stamp, name, tag_id, tuple(taggings.values()))


def is_on_a_film(user: User, name: str) -> bool:
    """In public, and on one that they can see, so that the answer gives nothing away."""
    ids = films_with_tag(Stamp.read(), name)
    return Item.objects.visible_to(user).filter(pk__in=as_subquery(ids)).exists()


@cached(300, "catalogue")
def _read(stamp: Stamp, name: str, tag_id: int, taggings: object) -> np.ndarray:
    links = (
        TaggedItem.objects.filter(tag=tag_id),
        GenredItem.objects.filter(genre__tag=name),
        Tagging.objects.filter(tag=tag_id).alias(public=is_public(even_if_hidden=True)).filter(public=True),
    )
    return np.unique(np.concatenate(list(map(film_ids, links))))
