"""A part of a large data set that a small machine can serve. The same files always give the same part."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from recommender.dataset import Catalogue, Dataset
from recommender.maths.sparse import binary, incidence
from recommender.profiles import Profiles, Taggings
from recommender.shelf_notes import is_shelf_note

LARGE = 5_000_000  # ratings
FILMS, RATINGS = 8_000, 1_500_000  # of a large data set's sample
LEAST_EXPOSURE = 0.1  # so the newest films need a tenth of the ratings that old ones do
HALF_LIFE_YEARS = 2
FULL_HISTORY = 20  # ratings
KEYWORDS_A_FILM, COMMON_WORD = 20, 5  # the second counts people
YEAR = 31_556_952  # seconds

Needed = Callable[[Dataset], np.ndarray]  # marks the films to keep, however few people know them


def is_large(data: Dataset) -> bool:
    """Our own export never counts as large: it is someone's site, and must come back whole."""
    return data.profiles.ratings.nnz > LARGE and not data.catalogue.retired


def sample(
    data: Dataset, films: int | None, raters: int | None, needed: Needed | None = None
) -> tuple[Dataset, np.ndarray]:
    """The sample, and the ids of the films that it has only because they are needed.

    With `needed`, a number that is not given has a default if the data set is large. Otherwise it means all.
    """
    by_default = needed is not None and is_large(data)
    known = np.ones(len(data.catalogue), bool)
    if (films := films or (FILMS if by_default else len(known))) < len(known):
        known[_best_known(data)[films:]] = False
    kept = known | needed(data) if needed and not known.all() else known

    if raters or by_default:
        drawn = _draw(data.profiles)
        if not raters:  # by the known films alone, so that every site gets the same people
            sizes = (data.profiles.ratings != 0) @ known.astype(np.int32)
            raters = int(np.searchsorted(np.cumsum(sizes[drawn]), RATINGS)) + 1
        if raters < len(drawn):
            data = _with_raters(data, np.sort(drawn[:raters]), kept)
    return data.with_items(kept), data.catalogue.ids[kept & ~known]


def _best_known(data: Dataset) -> np.ndarray:
    """Films by their number of ratings, over the share of all ratings that date from their year or later."""
    catalogue, times = data.catalogue, data.profiles.times
    exposure = np.ones(len(catalogue))
    if times.any():
        by_year = np.bincount(times[times > 0] // YEAR)
        since = np.append(np.cumsum(by_year[::-1])[::-1], 0) / by_year.sum()
        exposure = since[(catalogue.years - 1970).clip(0, len(by_year))].clip(min=LEAST_EXPOSURE)
    fame = catalogue.fame if len(catalogue.fame) else np.zeros(len(catalogue))
    return np.lexsort((-fame, -data.profiles.item_counts / exposure))


def _draw(people: Profiles) -> np.ndarray:
    """Everyone, in the order of a weighted draw, so that a smaller sample is part of a larger one.

    A weight halves with every two years in the mean age of the ratings, and is less for a short history.
    """
    counts, ratings = people.counts, people.ratings
    years = np.zeros(len(counts))
    if ratings.nnz:
        rated = counts > 0
        years[rated] = np.add.reduceat(people.times, ratings.indptr[:-1][rated]) / counts[rated] / YEAR
    log_weights = np.log(2) * years / HALF_LIFE_YEARS + np.log(counts.clip(0.01, FULL_HISTORY))
    return np.argsort(-log_weights - np.random.default_rng(0).gumbel(size=len(counts)), kind="stable")


def _with_raters(data: Dataset, rows: np.ndarray, kept: np.ndarray) -> Dataset:
    """What everyone said of the kept films stays as keywords, and these raters keep only such tags."""
    catalogue, taggings = data.catalogue, data.profiles.taggings
    items, tags = _agreed(taggings.where(kept[taggings.items]), catalogue)
    order = [list(own) for own in catalogue.keyword_order] or [[] for _ in range(len(catalogue))]
    for item, tag in zip(items.tolist(), tags.tolist(), strict=True):
        if catalogue.tags[tag] not in order[item]:
            order[item].append(catalogue.tags[tag])
    keywords = binary(catalogue.keywords + incidence(items, tags, catalogue.keywords.shape))
    people = replace(data.profiles.take(rows), training_rows=np.arange(len(rows)))
    if not data.implicit and len(own := people.taggings):
        people = replace(people, taggings=own.where(keywords[own.items, own.tags] > 0))
    catalogue = replace(catalogue, keywords=keywords, keyword_order=order)
    return replace(data, catalogue=catalogue, user_ids=data.user_ids[rows], profiles=people)


def _agreed(taggings: Taggings, catalogue: Catalogue) -> tuple[np.ndarray, np.ndarray]:
    """Each film's commonest tags, in order. One person's word counts only if others use it on some film."""
    width = len(catalogue.tags)
    tags = taggings.tags.astype(np.int64)
    users = np.bincount(np.unique(taggings.users * np.int64(width) + tags) % max(width, 1), minlength=width)
    pairs, people = np.unique(taggings.items * np.int64(width) + tags, return_counts=True)
    items, tags = np.divmod(pairs, max(width, 1))
    shared = (people > 1) | (users[tags] >= COMMON_WORD)
    items, tags, people = items[shared], tags[shared], people[shared]

    # Shelf notes take no other tag's place. The site hides them, where an editor can bring them back.
    used, codes = np.unique(tags, return_inverse=True)
    groups = 2 * items + np.array([is_shelf_note(catalogue.tags[tag]) for tag in used.tolist()], bool)[codes]
    order = np.lexsort((-users[tags], -people, groups))
    places = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    chosen = order[places < KEYWORDS_A_FILM]
    return items[chosen], tags[chosen]
