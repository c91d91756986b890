"""The part of a data set that may leave the site, in the form that its files read back to."""

from dataclasses import replace

import numpy as np

from recommender.dataset import Dataset
from recommender.maths.sparse import binary, incidence
from recommender.profiles import Profiles, rating_matrix


def shareable(data: Dataset, chosen: np.ndarray | None = None) -> tuple[Dataset, np.ndarray]:
    """The data without private taggings, unused tags and people who gave nothing; and the ids of those kept.

    People and items are numbered from 1 in their old order, on which ties and seeded splits depend.
    `chosen` is a mask of the people to keep. Public tags that only the others gave become keywords.
    """
    catalogue, profiles = data.catalogue, data.profiles
    ratings = np.full(profiles.ratings.nnz, not data.implicit)
    profiles = profiles.keep(ratings, profiles.taggings.public)
    gave = np.diff(profiles.known.indptr) > 0
    rows = np.flatnonzero(gave if chosen is None else gave & chosen)
    profiles = profiles.take(rows)

    tagged = profiles.taggings
    tagged = tagged.where(np.lexsort((tagged.tags, tagged.items, tagged.users)))
    theirs = incidence(tagged.items, tagged.tags, catalogue.genres.shape)
    from_others = data.item_tags - binary(catalogue.genres + catalogue.keywords + theirs)
    used = np.unique(data.item_tags.indices)
    tags = [catalogue.tags[tag] for tag in used.tolist()]
    genres = {catalogue.tags[tag] for tag in np.unique(catalogue.genres.indices).tolist()}
    catalogue = replace(
        catalogue,
        ids=np.arange(1, len(catalogue) + 1),
        tags=tags,
        genres=catalogue.genres[:, used].sorted_indices(),
        keywords=binary(catalogue.keywords + from_others)[:, used].sorted_indices(),
        genre_names={tag: name for tag, name in catalogue.genre_names.items() if tag in genres},
    )
    tagged = replace(tagged, tags=np.searchsorted(used, tagged.tags).astype(np.int32))

    matrix, times = profiles.ratings, profiles.times
    if implicit := len(tagged) > 0 and not matrix.nnz:
        likes = np.ones(len(tagged))
        matrix, times = rating_matrix(tagged.users, tagged.items, likes, tagged.times, matrix.shape)
    people = np.arange(len(rows))
    shared = Dataset(catalogue, people + 1, Profiles(matrix, times, tagged, people), implicit)
    return shared, data.user_ids[rows]
