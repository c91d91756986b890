"""The database as the library's Dataset: the one place where ids become matrix positions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from django.db.models import Q, QuerySet, Value
from scipy.sparse import csr_array

from recommender import privacy
from recommender.dataset import Catalogue, Dataset, positions
from recommender.maths.sparse import incidence
from recommender.profiles import Profiles, Taggings, rating_matrix
from recommender.steering import Lean, Wishes
from survey.models import (
    Dismissal,
    Genre,
    GenredItem,
    Item,
    Rating,
    SteeredTag,
    Steering,
    Tag,
    TaggedItem,
    Tagging,
    User,
)
from survey.models.ratings import is_public
from survey.services.engine.cache import Stamp
from survey.services.engine.tagged_films import films_with_tag
from survey.services.operations.bulk import read_columns

ID = np.int64


def read_site() -> Dataset:
    """Everything, without a transaction: rows that arrive during the read are left for the next one."""
    (user_ids,) = read_columns(User.objects.order_by("pk"), id=ID)
    catalogue = _read_catalogue()
    profiles, _ = _read_profiles(catalogue, user_ids, Rating.objects.all(), Tagging.objects.all())
    return _with_kind(Dataset(catalogue, user_ids, profiles))


def training_data(everything: Dataset) -> Dataset:
    """What the site's models are fitted on. This is the one place that decides what reaches other members."""
    return _with_kind(privacy.visible(everything, positions(public_raters(), everything.user_ids) < 0))


def public_raters() -> np.ndarray:
    """The ascending ids of imported raters and of members who share their ratings."""
    public = User.objects.filter(Q(shares_ratings=True) | Q(source__isnull=False))
    return read_columns(public.order_by("pk"), id=ID)[0]


def read_people(data: Dataset, user_ids: Sequence[int]) -> tuple[Profiles, Taggings]:
    """These people (ids ascending) as they are now, and the taggings left out because their tag is hidden.

    Their words that `data` lacks become OWN_WORD.
    """
    ids = np.array(user_ids, ID)
    ratings, taggings = Rating.objects.filter(user__in=user_ids), Tagging.objects.filter(user__in=user_ids)
    profiles, uncounted = _read_profiles(data.catalogue, ids, ratings, taggings)
    profiles = replace(profiles, training_rows=positions(data.user_ids, ids), private=data.profiles.private)
    return profiles, uncounted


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


def _with_kind(data: Dataset) -> Dataset:
    """Marked as implicit if all its ratings stand for the taggings of data sets that had none."""
    (taggers,) = read_columns(User.objects.filter(source__implicit=True), id=ID)
    raters = data.user_ids[data.profiles.counts > 0]
    return replace(data, implicit=len(raters) > 0 and bool(np.isin(raters, taggers).all()))


def _read_catalogue() -> Catalogue:
    rows = list(Item.objects.order_by("pk").values_list("pk", "title", "year", "imdb_number", "tmdb_id"))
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
    )


def _names(tags: QuerySet[Tag]) -> dict[int, str]:
    """By id. A hidden tag has no name here, and so no column."""
    return dict(tags.exclude(status=Tag.Status.HIDDEN).values_list("pk", "name"))


def _tag_columns(ids: np.ndarray, names: dict[int, str], tag_positions: dict[str, int]) -> np.ndarray:
    distinct, repeats = np.unique(ids, return_inverse=True)
    return np.array(
        [tag_positions.get(names[pk], -1) if pk in names else -1 for pk in distinct.tolist()], np.int32
    )[repeats]


def _read_profiles(
    catalogue: Catalogue, user_ids: np.ndarray, ratings: QuerySet[Rating], taggings: QuerySet[Tagging]
) -> tuple[Profiles, Taggings]:
    columns = {"user_id": ID, "item_id": ID, "stars": np.float32, "timestamp": ID}
    tagged = _read_taggings(catalogue, user_ids, taggings)
    rated = read_columns(ratings, **columns)
    if len(tagged):
        likes = taggings.filter(user__source__implicit=True).annotate(stars=Value(1.0))
        rated = [np.concatenate(pair) for pair in zip(rated, read_columns(likes, **columns), strict=True)]
    users, items, stars, times = rated
    users, items = positions(user_ids, users), positions(catalogue.ids, items)
    known = (users >= 0) & (items >= 0)
    shape = (len(user_ids), len(catalogue))
    matrix, times = rating_matrix(users[known], items[known], stars[known], times[known], shape)
    profiles = Profiles(matrix, times, tagged.where(tagged.tags >= 0), np.arange(len(user_ids)))
    return profiles, tagged.where(tagged.tags < 0)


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
