"""The database as the library's Dataset: the one place where ids become matrix positions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet, Value
from scipy.sparse import csr_array

from recommender import privacy
from recommender.dataset import Catalogue, Dataset, positions
from recommender.maths.sparse import binary, incidence
from recommender.profiles import NOT_IN_TRAINING, OtherFilms, Profiles, Taggings, rating_matrix
from recommender.steering import Lean, Wishes
from survey.models import (
    Dismissal,
    Genre,
    GenredItem,
    Item,
    Rating,
    Seen,
    SteeredTag,
    Steering,
    Tag,
    TaggedItem,
    Tagging,
    User,
)
from survey.models.ratings import is_public
from survey.services.engine.cache import Stamp, cached
from survey.services.engine.tagged_films import films_with_tag
from survey.services.operations.bulk import as_subquery, read_columns

ID = np.int64


def read_site() -> Dataset:
    """Everything, without a transaction: rows that arrive during the read are left for the next one."""
    (user_ids,) = read_columns(User.objects.order_by("pk"), id=ID)
    catalogue = _read_catalogue()
    tagged = _read_taggings(catalogue, user_ids, Tagging.objects.all())
    rated = _read_ratings(user_ids, Rating.objects.all(), Tagging.objects.all() if len(tagged) else None)
    ratings, times = _rating_matrix(len(user_ids), catalogue.ids, rated)
    profiles = Profiles(ratings, times, tagged.where(tagged.tags >= 0), np.arange(len(user_ids)))
    return _with_kind(Dataset(catalogue, user_ids, profiles))


def training_data(everything: Dataset) -> Dataset:
    """What the site's models are fitted on. This is the one place that decides what reaches other members."""
    (films,) = read_columns(Item.objects.filter(private=False).order_by("pk"), id=ID)
    data = everything.with_items(positions(films, everything.catalogue.ids) >= 0)
    return _with_kind(privacy.visible(data, positions(public_raters(), data.user_ids) < 0), 0.5)


def public_raters() -> np.ndarray:
    """The ascending ids of imported raters and of members who share their ratings."""
    public = User.objects.filter(Q(shares_ratings=True) | Q(source__isnull=False))
    return read_columns(public.order_by("pk"), id=ID)[0]


def read_people(stamp: Stamp, data: Dataset, user_ids: Sequence[int]) -> tuple[Profiles, Taggings]:
    """These people (ids ascending) as they are now, and the taggings left out because their tag is hidden.

    Their words that `data` lacks become OWN_WORD.
    """
    ids, theirs = np.array(user_ids, ID), Q(user__in=user_ids)
    taggings = Tagging.objects.filter(theirs)
    tagged = _read_taggings(data.catalogue, ids, taggings)
    rated = _read_ratings(ids, Rating.objects.filter(theirs), taggings if len(tagged) else None)
    watchers, watched = read_columns(Seen.objects.filter(theirs), user_id=ID, item_id=ID)
    profiles = profiles_of(stamp, data, len(ids), rated, (positions(ids, watchers), watched))
    profiles = replace(
        profiles, taggings=tagged.where(tagged.tags >= 0), training_rows=positions(data.user_ids, ids)
    )
    return profiles, tagged.where(tagged.tags < 0)


def profiles_of(
    stamp: Stamp, data: Dataset, people: int, rated: Sequence[np.ndarray], seen: Sequence[np.ndarray]
) -> Profiles:
    """From columns: `rated` has row, film id, stars and time, and `seen` the first two.

    A film that `data` lacks, being private or newer, counts by its tags and year, so no list needs a build.
    """

    def matrices(ids: np.ndarray) -> tuple[csr_array, np.ndarray, csr_array]:
        ratings, times = _rating_matrix(people, ids, rated)
        films = positions(ids, seen[1])
        watched = incidence(seen[0][films >= 0], films[films >= 0], ratings.shape)
        return ratings, times, watched - watched.multiply(binary(ratings)) if watched.nnz else watched

    ratings, times, watched = matrices(data.catalogue.ids)
    rows = np.full(people, NOT_IN_TRAINING)
    profiles = Profiles(ratings, times, Taggings.none(), rows, private=data.profiles.private, seen=watched)
    known = np.append(rated[1], seen[1])
    if not len(others := np.unique(known[positions(data.catalogue.ids, known) < 0])):
        return profiles
    ratings, _, watched = matrices(others)
    return replace(profiles, other_films=OtherFilms(others, *_describe(stamp, others), ratings, watched))


@cached(50)
def _describe(site: Any, ids: np.ndarray) -> tuple[np.ndarray, csr_array]:
    """The years and tags of films that the snapshot lacks, in its columns."""
    films, columns = Item.objects.filter(pk__in=as_subquery(ids)), site.data.catalogue.tag_positions
    keywords = TaggedItem.objects.filter(item__in=films).exclude(tag__status=Tag.Status.HIDDEN)
    links = [
        *GenredItem.objects.filter(item__in=films).values_list("item", "genre__tag"),
        *keywords.values_list("item", "tag__name"),
    ]
    links = [(film, columns[tag]) for film, tag in links if tag in columns]
    years = dict(films.values_list("pk", "year"))
    rows = positions(ids, [film for film, _ in links])
    item_tags = incidence(rows, [tag for _, tag in links], (len(ids), len(columns)))
    return np.array([years.get(film) or 0 for film in ids.tolist()], ID), item_tags


def read_wishes(stamp: Stamp, catalogue: Catalogue, user_ids: Sequence[int]) -> dict[int, Wishes]:
    """By user id, for those who have steered. Tags and films that the catalogue lacks are left out."""
    stops = dict(Steering.objects.filter(user__in=user_ids).values_list("user", "adventure"))
    if not stops:
        return {}
    tags: dict[int, dict[int, Lean]] = defaultdict(dict)
    ruled_out: dict[int, list[int]] = defaultdict(list)
    for user, tag, lean in SteeredTag.objects.filter(steering__in=stops).values_list(
        "steering", "tag", "lean"
    ):
        if lean == Lean.NEVER:
            # From the database: `catalogue` lacks a tag that is hidden, or was renamed a moment ago.
            ruled_out[user] += films_with_tag(stamp, tag, even_if_hidden=True).tolist()
        elif tag in catalogue.tag_positions:
            tags[user][catalogue.tag_positions[tag]] = Lean(lean)
    for user, item in Dismissal.objects.filter(steering__in=stops).values_list("steering", "item"):
        ruled_out[user].append(item)
    films = {user: positions(catalogue.ids, ruled_out[user]) for user in stops}
    return {
        user: Wishes(tags[user], films[user][films[user] >= 0].tolist(), stop) for user, stop in stops.items()
    }


def _with_kind(data: Dataset, least_share: float = 1) -> Dataset:
    """Marked as implicit if that share of its ratings stand for the taggings of data sets that had none."""
    (taggers,) = read_columns(User.objects.filter(source__implicit=True), id=ID)
    implied = data.profiles.counts[np.isin(data.user_ids, taggers)].sum()
    return replace(data, implicit=bool(implied and implied >= least_share * data.profiles.ratings.nnz))


def _read_catalogue() -> Catalogue:
    rows = list(
        Item.objects.order_by("pk").values_list(
            "pk", "title", "year", "imdb_number", "tmdb_id", "fame", "acclaim", "runtime"
        )
    )
    ids = np.array([row[0] for row in rows], ID)
    genres = list(Genre.objects.values_list("pk", "tag", "name"))
    keywords = _names(Tag.objects.all())
    tags = sorted({*keywords.values(), *(tag for _, tag, _ in genres)})
    tag_positions = {tag: position for position, tag in enumerate(tags)}

    def links(columns: list[np.ndarray], names: dict[int, str]) -> csr_array:
        items, linked = positions(ids, columns[0]), _tag_columns(columns[1], names, tag_positions)
        known = (items >= 0) & (linked >= 0)
        return incidence(items[known], linked[known], (len(ids), len(tags)))

    years, imdb_ids, tmdb_ids = (np.array([row[index] or 0 for row in rows], ID) for index in (2, 3, 4))
    return Catalogue(
        ids=ids,
        titles=[row[1] for row in rows],
        years=years,
        imdb_ids=imdb_ids,
        tmdb_ids=tmdb_ids,
        page_urls=[""] * len(ids),
        image_urls=[""] * len(ids),
        tags=tags,
        genres=links(
            read_columns(GenredItem.objects.all(), item_id=ID, genre_id=ID),
            {pk: tag for pk, tag, _ in genres},
        ),
        keywords=links(read_columns(TaggedItem.objects.all(), item_id=ID, tag_id=ID), keywords),
        genre_names={tag: name for _, tag, name in genres},
        fame=np.array([row[5] or 0 for row in rows], float),
        acclaim=np.array([row[6] or 0 for row in rows], float),
        runtimes=np.array([row[7] or 0 for row in rows], ID),
    )


def _names(tags: QuerySet[Tag]) -> dict[int, str]:
    """By id. A hidden tag has no name here, and so no column."""
    return dict(tags.exclude(status=Tag.Status.HIDDEN).values_list("pk", "name"))


def _tag_columns(ids: np.ndarray, names: dict[int, str], tag_positions: dict[str, int]) -> np.ndarray:
    distinct, repeats = np.unique(ids, return_inverse=True)
    return np.array(
        [tag_positions.get(names[pk], -1) if pk in names else -1 for pk in distinct.tolist()], np.int32
    )[repeats]


def _read_ratings(
    user_ids: np.ndarray, ratings: QuerySet[Rating], taggings: QuerySet[Tagging] | None
) -> list[np.ndarray]:
    """Columns of row, film id, stars and time. In a data set with no ratings, a tagging counts as one."""
    columns = {"user_id": ID, "item_id": ID, "stars": np.float32, "timestamp": ID}
    rated = read_columns(ratings, **columns)
    if taggings is not None:
        likes = taggings.filter(user__source__implicit=True).annotate(stars=Value(1.0))
        rated = [np.concatenate(pair) for pair in zip(rated, read_columns(likes, **columns), strict=True)]
    return [positions(user_ids, rated[0]), *rated[1:]]


def _rating_matrix(people: int, ids: np.ndarray, rated: Sequence[np.ndarray]) -> tuple[csr_array, np.ndarray]:
    rows, films, stars, times = rated[0], positions(ids, rated[1]), rated[2], rated[3]
    known = (rows >= 0) & (films >= 0)
    return rating_matrix(rows[known], films[known], stars[known], times[known], (people, len(ids)))


def _read_taggings(catalogue: Catalogue, user_ids: np.ndarray, rows: QuerySet[Tagging]) -> Taggings:
    if not rows.exists():  # most people have none, and the query below is slow to compose
        return Taggings.none()
    users, items, tags, public, times = read_columns(
        rows.annotate(public=is_public()), user_id=ID, item_id=ID, tag_id=ID, public=bool, timestamp=ID
    )
    names = _names(Tag.objects.filter(pk__in=rows.values("tag")))
    columns = catalogue.tag_positions
    if "" in columns:  # training data, which holds no private word
        columns = {name: columns.get(name, privacy.OWN_WORD) for name in names.values()}
    found = Taggings(
        positions(user_ids, users),
        positions(catalogue.ids, items),
        _tag_columns(tags, names, columns),
        public,
        times,
    )
    return found.where((found.users >= 0) & (found.items >= 0))
