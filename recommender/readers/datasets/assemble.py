"""From the parsed columns of any layout to a Dataset."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recommender.dataset import Catalogue, Dataset, fold_tag
from recommender.maths.sparse import incidence
from recommender.profiles import Profiles, Taggings, rating_matrix
from recommender.readers.datasets.ids import Ids
from recommender.readers.tables.table import Categorical


class Item(NamedTuple):
    title: str
    year: int = 0
    genres: Sequence[str] = ()  # names as written
    imdb_id: int = 0
    tmdb_id: int = 0
    page_url: str = ""
    image_url: str = ""


class RatingRows(NamedTuple):
    users: Categorical[str]  # ids
    items: np.ndarray  # positions
    stars: np.ndarray
    times: np.ndarray


class KeywordRows(NamedTuple):
    items: np.ndarray
    tags: Categorical[str]  # folded


class TaggingRows(NamedTuple):
    users: Categorical[str]
    items: np.ndarray
    tags: Categorical[str]
    times: np.ndarray


_NONE = np.zeros(0, np.int32)
_NO_TEXT: Categorical[str] = Categorical([], _NONE)


def assemble(
    ids: Ids,
    items: Mapping[int, Item],
    ratings: RatingRows | None = None,
    taggings: TaggingRows | None = None,
    keywords: KeywordRows | None = None,
) -> Dataset:
    """`items` are by position. Of repeats the latest wins. With no ratings, tagged items count as liked."""
    ratings = ratings or RatingRows(_NO_TEXT, _NONE, _NONE, _NONE)
    taggings = taggings or TaggingRows(_NO_TEXT, _NONE, _NO_TEXT, _NONE)
    catalogue = _catalogue(ids, items, keywords or KeywordRows(_NONE, _NO_TEXT), taggings.tags.values)
    users = Ids([*ratings.users.values, *taggings.users.values])
    tagged = _distinct_taggings(taggings, users, catalogue)

    shape = len(users), len(catalogue)
    implicit = len(tagged) > 0 and not len(ratings.items)
    if implicit:
        matrix, times = rating_matrix(tagged.users, tagged.items, np.ones(len(tagged)), tagged.times, shape)
    else:
        raters = users.positions(ratings.users)
        matrix, times = rating_matrix(raters, ratings.items, ratings.stars, ratings.times, shape)
    return Dataset(catalogue, users.array, Profiles(matrix, times, tagged, np.arange(len(users))), implicit)


def _catalogue(
    ids: Ids, items: Mapping[int, Item], keywords: KeywordRows, other_tags: Sequence[str]
) -> Catalogue:
    ordered = (items[position] for position in range(len(ids)))
    titles, years, genres, imdb_ids, tmdb_ids, page_urls, image_urls = map(list, zip(*ordered, strict=True))
    written = [name for names in genres for name in names]
    folded = {name: fold_tag(name) for name in dict.fromkeys(written)}
    tags = sorted({*folded.values(), *keywords.tags.values, *other_tags})
    position = {tag: index for index, tag in enumerate(tags)}
    shape = len(ids), len(tags)
    genre_items = np.repeat(np.arange(shape[0]), [len(names) for names in genres])
    return Catalogue(
        ids=ids.array,
        titles=titles,
        years=np.array(years, np.int64),
        imdb_ids=np.array(imdb_ids, np.int64),
        tmdb_ids=np.array(tmdb_ids, np.int64),
        page_urls=page_urls,
        image_urls=image_urls,
        tags=tags,
        genres=incidence(genre_items, [position[folded[name]] for name in written], shape),
        keywords=incidence(keywords.items, keywords.tags.map(position.__getitem__).array(np.int32), shape),
        genre_names={tag: name for name, tag in reversed(folded.items())},  # the first spelling wins
    )


def _distinct_taggings(rows: TaggingRows, users: Ids, catalogue: Catalogue) -> Taggings:
    who, tags = (
        users.positions(rows.users),
        rows.tags.map(catalogue.tag_positions.__getitem__).array(np.int32),
    )
    order = np.lexsort((rows.times, tags, rows.items, who))
    triples = np.stack([who, rows.items, tags])[:, order]
    is_latest = np.ones(len(order), bool)
    is_latest[:-1] = np.diff(triples).any(axis=0)
    everything = Taggings(who, rows.items, tags, np.ones(len(who), bool), rows.times.astype(np.int64))
    return everything.where(order[is_latest])
