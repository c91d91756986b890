"""What members of a site may learn of each other. docs/reference/privacy.md states the promise.

Models are fitted on `visible` data alone, so no algorithm can reveal the rest. People who do not share their
ratings stay marked in it as `Profiles.private`, and count as someone's neighbours only in a crowd.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, hstack

from recommender.dataset import Dataset
from recommender.maths.sparse import cell_rows

CROWD = 5  # the fewest people, or films, among whom one can hide
OWN_WORD = 0  # the nameless tag, on no film, that stands for any word of a reader's that the data lacks


def visible(data: Dataset, private: np.ndarray) -> Dataset:
    """The part of the data that may reach other members. `private` marks the people who do not share.

    It keeps the public taggings, and a private person's rating if CROWD private people rated that film.
    People and tags that are left with nothing are dropped too, so the result is the same whatever was hidden.
    """
    catalogue, profiles = data.catalogue, data.profiles
    films, is_private = profiles.ratings.indices, private[cell_rows(profiles.ratings)]
    in_crowd = np.bincount(films[is_private], minlength=len(catalogue)) >= CROWD
    profiles = profiles.keep(~is_private | in_crowd[films], profiles.taggings.public)
    rows = np.union1d(np.flatnonzero(profiles.counts), profiles.taggings.users)
    if len(rows) < len(profiles):
        profiles = profiles.take(rows)

    used = np.unique(data.item_tags.indices)

    def narrowed(links: csr_array) -> csr_array:
        return hstack([csr_array((len(catalogue), 1), dtype=links.dtype), links[:, used]], format="csr")

    catalogue = replace(
        catalogue,
        tags=["", *(catalogue.tags[tag] for tag in used.tolist())],
        genres=narrowed(catalogue.genres),
        keywords=narrowed(catalogue.keywords),
    )
    tags = 1 + np.searchsorted(used, profiles.taggings.tags).astype(np.int32)
    profiles = replace(
        profiles,
        taggings=replace(profiles.taggings, tags=tags),
        training_rows=np.arange(len(rows)),
        private=np.flatnonzero(private[rows]),
    )
    return replace(data, catalogue=catalogue, user_ids=data.user_ids[rows], profiles=profiles)
