"""From the parsed columns of any layout to a Dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recommender.dataset import Catalogue, Dataset, fold_tag
from recommender.maths.sparse import incidence
from recommender.profiles import Profiles, Taggings, rating_matrix
from recommender.readers.datasets.ids import Ids
from recommender.readers.tables.table import Coded


class Item(NamedTuple):
    title: str
    year: int = 0
    genres: Sequence[str] = ()
    imdb_id: int = 0
    tmdb_id: int = 0
    page_url: str = ""
    image_url: str = ""


@dataclass(frozen=True)
class Items:
    """The catalogue's columns, in the order of `ids`."""

    ids: Ids
    titles: Sequence[str]
    years: np.ndarray
    genres: Sequence[Sequence[str]]  # names as written
    imdb_ids: np.ndarray
    tmdb_ids: np.ndarray
    page_urls: Sequence[str]
    image_urls: Sequence[str]

    @classmethod
    def of(cls, ids: Ids, items: Mapping[int, Item]) -> "Items":
        """From the item at each position."""
        ordered = (items[position] for position in range(len(ids)))
        titles, years, genres, imdb, tmdb, pages, images = map(list, zip(*ordered, strict=True))
        numbers = np.array([years, imdb, tmdb], np.int64)
        return cls(ids, titles, numbers[0], genres, numbers[1], numbers[2], pages, images)

    def at(self, position: int) -> Item:
        _, *columns = vars(self).values()
        return Item(*(column[position] for column in columns))


@dataclass(frozen=True)
class RatingRows:
    users: Coded[str]  # ids
    items: np.ndarray  # positions
    stars: np.ndarray
    times: np.ndarray


@dataclass(frozen=True)
class KeywordRows:
    items: np.ndarray
    tags: Coded[str]  # folded


@dataclass(frozen=True)
class TaggingRows:
    users: Coded[str]
    items: np.ndarray
    tags: Coded[str]
    times: np.ndarray


_NONE = np.zeros(0, np.int32)
_NO_TEXT: Coded[str] = Coded([], _NONE)


def assemble(
    items: Items, ratings: RatingRows | None, taggings: TaggingRows | None, keywords: KeywordRows | None
) -> Dataset:
    """Of repeated ratings or taggings the latest wins. With no ratings, tagged items count as liked."""
    ratings = ratings or RatingRows(_NO_TEXT, _NONE, _NONE, _NONE)
    taggings = taggings or TaggingRows(_NO_TEXT, _NONE, _NO_TEXT, _NONE)
    catalogue = _catalogue(items, keywords or KeywordRows(_NONE, _NO_TEXT), taggings.tags.values)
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


def _catalogue(items: Items, keywords: KeywordRows, other_tags: Sequence[str]) -> Catalogue:
    written = [name for names in items.genres for name in names]
    folded = {name: fold_tag(name) for name in dict.fromkeys(written)}
    tags = sorted({*folded.values(), *keywords.tags.values, *other_tags})
    position = {tag: index for index, tag in enumerate(tags)}
    shape = len(items.ids), len(tags)
    genre_items = np.repeat(np.arange(shape[0]), [len(names) for names in items.genres])
    return Catalogue(
        ids=items.ids.array,
        titles=items.titles,
        years=items.years,
        imdb_ids=items.imdb_ids,
        tmdb_ids=items.tmdb_ids,
        page_urls=items.page_urls,
        image_urls=items.image_urls,
        tags=tags,
        genres=incidence(genre_items, [position[folded[name]] for name in written], shape),
        keywords=incidence(keywords.items, _tag_positions(keywords.tags, position), shape),
        genre_names={tag: name for name, tag in reversed(folded.items())},  # the first spelling wins
    )


def _tag_positions(tags: Coded[str], position: dict[str, int]) -> np.ndarray:
    return Coded([position[tag] for tag in tags.values], tags.codes).array(np.int32)


def _distinct_taggings(rows: TaggingRows, users: Ids, catalogue: Catalogue) -> Taggings:
    who, tags = users.positions(rows.users), _tag_positions(rows.tags, catalogue.tag_positions)
    order = np.lexsort((rows.times, tags, rows.items, who))
    triples = np.stack([who, rows.items, tags])[:, order]
    is_latest = np.ones(len(order), bool)
    is_latest[:-1] = np.diff(triples).any(axis=0)
    everything = Taggings(who, rows.items, tags, np.ones(len(who), bool), rows.times.astype(np.int64))
    return everything.where(order[is_latest])
