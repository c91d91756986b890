"""A data set: items, their tags, and what people did with them.

Everything is addressed by position. Positions follow ascending ids (and tags their names), so "the lower
id first" in a tie is "the lower position first".
"""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from recommender.errors import InputError
from recommender.maths.biases import Biases, learn_biases
from recommender.maths.sparse import binary, cell_rows, incidence, tf_idf
from recommender.profiles import NOT_IN_TRAINING, Profiles, Taggings, rating_matrix

PEOPLE_AS_TAGS = 3  # of a film's directors, and of its cast


def fold_tag(text: str) -> str:
    """The one spelling of a tag: case-folded, trimmed, single-spaced, with straight apostrophes."""
    return " ".join(unicodedata.normalize("NFC", text.casefold()).replace("’", "'").split())


def positions(ids: np.ndarray, wanted: ArrayLike) -> np.ndarray:
    """Where each wanted id stands in the ascending `ids`, or -1."""
    wanted = np.asarray(wanted)
    if not len(ids) or not len(wanted):
        return np.full(len(wanted), -1, np.int32)
    found = np.searchsorted(ids, wanted).clip(max=len(ids) - 1).astype(np.int32)
    found[ids[found] != wanted] = -1
    return found


@dataclass(frozen=True)
class Catalogue:
    """The items, as parallel sequences."""

    ids: np.ndarray  # int64, or text when the source's ids are not plain numbers ("0002844", "tt0002844")
    titles: Sequence[str]  # as the source spells them, without the year
    years: np.ndarray  # 0 when unknown, like the two ids below
    imdb_ids: np.ndarray
    tmdb_ids: np.ndarray
    page_urls: Sequence[str]  # "" when unknown
    image_urls: Sequence[str]
    tags: Sequence[str]  # folded and sorted: every genre, keyword and tag that anyone used
    genres: csr_array  # items × tags, 0 or 1
    keywords: csr_array  # items × tags, 0 or 1: catalogue tags with no author
    genre_names: Mapping[str, str]  # each genre's tag to its name as written ("sci-fi": "Sci-Fi")
    # Only our own export has these. Its `titles` are exactly as shown, with nothing to be parsed out of them.
    other_titles: Sequence[Sequence[str]] = ()
    retired: Sequence[bool] = ()
    # Estimates that stand in for ratings: empty if no item has one, and otherwise 0 when unknown.
    fame: np.ndarray = field(default_factory=lambda: np.zeros(0))  # in proportion to how many have seen it
    acclaim: np.ndarray = field(default_factory=lambda: np.zeros(0))  # the stars that they give it
    # For a film's page, and read by no algorithm. These too are empty if no item has one.
    directors: Sequence[Sequence[str]] = ()
    cast: Sequence[Sequence[str]] = ()  # in the order of billing
    countries: Sequence[Sequence[str]] = ()
    runtimes: Sequence[int] | np.ndarray = ()  # minutes, or 0 when unknown
    keyword_order: Sequence[Sequence[str]] = ()  # the most telling first; it may lack some, or name others

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, items: np.ndarray) -> "Catalogue":
        """Only the items at these ascending positions."""

        def rows(column: Any) -> Any:
            if isinstance(column, np.ndarray | csr_array):
                return column[items] if column.shape[0] else column
            return [column[item] for item in items.tolist()] if column else column

        names = {member.name for member in fields(self)} - {"tags", "genre_names"}
        return replace(self, **{name: rows(getattr(self, name)) for name in names})

    def keyword_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The item and the tag of each keyword, with each item's in their order."""
        keywords = self.keywords.sorted_indices()
        items, tags = cell_rows(keywords), keywords.indices
        if not self.keyword_order:
            return items, tags
        places = [{tag: place for place, tag in enumerate(own)} for own in self.keyword_order]
        cells = zip(items.tolist(), tags.tolist(), strict=True)
        order = np.lexsort(([places[item].get(self.tags[tag], np.inf) for item, tag in cells], items))
        return items[order], tags[order]

    @cached_property
    def tag_positions(self) -> dict[str, int]:
        return {tag: position for position, tag in enumerate(self.tags)}


@dataclass(frozen=True)
class Dataset:
    catalogue: Catalogue
    user_ids: np.ndarray  # like `Catalogue.ids`
    profiles: Profiles  # one row per user id
    implicit: bool = False  # the source had no ratings: `profiles.ratings` is 1 for each tagged item

    @cached_property
    def item_tags(self) -> csr_array:
        """Items × tags, 0 or 1: genres, keywords and public taggings."""
        public = self.profiles.taggings.where(self.profiles.taggings.public)
        from_people = incidence(public.items, public.tags, self.catalogue.genres.shape)
        return binary(self.catalogue.genres + self.catalogue.keywords + from_people)

    @cached_property
    def tag_vectors(self) -> csr_array:
        """`item_tags` as tf-idf rows of length 1."""
        return tf_idf(self.item_tags)

    @cached_property
    def biases(self) -> Biases:
        return learn_biases(self.profiles, self.catalogue.acclaim)

    def with_items(self, kept: np.ndarray) -> "Dataset":
        """Only the items in that mask, and what people did with those."""
        if kept.all():
            return self
        places = (np.cumsum(kept) - 1).astype(np.int32)
        people = self.profiles.keep(kept[self.profiles.ratings.indices], kept[self.profiles.taggings.items])
        cells = people.ratings.data, places[people.ratings.indices], people.ratings.indptr
        people = replace(
            people,
            ratings=csr_array(cells, shape=(len(people), int(kept.sum()))),
            taggings=replace(people.taggings, items=places[people.taggings.items]),
        )
        return replace(self, catalogue=self.catalogue.take(np.flatnonzero(kept)), profiles=people)

    def profile(
        self, ratings: Mapping[Any, float], taggings: Iterable[tuple[Any, str]] = (), user: Any = None
    ) -> Profiles:
        """One person's profile from {item id: stars} and (item id, tag) pairs.

        Items and tags that this data set lacks are left out. Give `user`, their id, if they may be in it.
        """
        catalogue = self.catalogue
        items = positions(catalogue.ids, list(ratings))
        stars = np.fromiter(ratings.values(), np.float32)[items >= 0]
        items = items[items >= 0]
        zeros = np.zeros(len(items), np.int64)
        matrix, times = rating_matrix(zeros, items, stars, zeros, (1, len(catalogue)))

        pairs = sorted({(item, fold_tag(tag)) for item, tag in taggings})
        tagged = positions(catalogue.ids, [item for item, _ in pairs])
        tags = np.array([catalogue.tag_positions.get(tag, -1) for _, tag in pairs], np.int32)
        blank = np.zeros(len(pairs), np.int32)
        own = Taggings(blank, tagged, tags, np.ones(len(pairs), bool), blank.astype(np.int64))

        row = np.array([NOT_IN_TRAINING]) if user is None else positions(self.user_ids, [user])
        own = own.where((tagged >= 0) & (tags >= 0))
        return replace(self.profiles, ratings=matrix, times=times, taggings=own, training_rows=row)

    @classmethod
    def from_records(
        cls,
        item_tags: Mapping[Any, Iterable[str]],
        ratings: Mapping[Any, Mapping[Any, float]] | None = None,
        taggings: Iterable[tuple[Any, Any, str]] = (),
    ) -> "Dataset":
        """A small data set from {item: tags}, {user: {item: stars}} and (user, item, tag) triples."""
        triples = sorted({(user, item, fold_tag(tag)) for user, item, tag in taggings})
        implicit = ratings is None and bool(triples)
        rated = [
            (user, item, stars) for user, own in (ratings or {}).items() for item, stars in own.items()
        ] + [(user, item, 1.0) for user, item, _ in triples if implicit]
        keywords = [(item, fold_tag(tag), None) for item, tags in item_tags.items() for tag in tags]
        if unknown := {row[1] for row in (*rated, *triples)} - set(item_tags):
            raise InputError(f"Item {min(unknown)} is rated or tagged but is not in item_tags.")

        item_ids = np.array(sorted(item_tags))
        user_ids = np.array(sorted({*(ratings or ()), *(user for user, _, _ in triples)}))
        tags = np.array(sorted({row[1] for row in keywords} | {row[2] for row in triples}))

        def column(ids: np.ndarray, rows: Sequence[tuple[Any, Any, Any]], index: int) -> np.ndarray:
            return positions(ids, [row[index] for row in rows])

        shape = (len(item_ids), len(tags))
        unknown_numbers, no_text = np.zeros(len(item_ids), np.int64), [""] * len(item_ids)
        catalogue = Catalogue(
            ids=item_ids,
            titles=[str(item) for item in item_ids],
            years=unknown_numbers,
            imdb_ids=unknown_numbers,
            tmdb_ids=unknown_numbers,
            page_urls=no_text,
            image_urls=no_text,
            tags=tags.tolist(),
            genres=incidence([], [], shape),
            keywords=incidence(column(item_ids, keywords, 0), column(tags, keywords, 1), shape),
            genre_names={},
        )
        matrix, times = rating_matrix(
            column(user_ids, rated, 0),
            column(item_ids, rated, 1),
            np.array([stars for _, _, stars in rated]),
            np.zeros(len(rated)),
            (len(user_ids), len(item_ids)),
        )
        tagged = Taggings(
            column(user_ids, triples, 0),
            column(item_ids, triples, 1),
            column(tags, triples, 2),
            np.ones(len(triples), bool),
            np.zeros(len(triples), np.int64),
        )
        return cls(catalogue, user_ids, Profiles(matrix, times, tagged, np.arange(len(user_ids))), implicit)
