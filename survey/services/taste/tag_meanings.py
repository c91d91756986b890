"""What a person's tags mean to them, and their weighted-tag profile (Liang's RT and RU)."""

from collections import Counter
from dataclasses import replace
from typing import TypedDict, cast

import numpy as np

from recommender.algorithms.weighted_tags import WeightedTags
from recommender.dataset import Catalogue, positions
from recommender.profiles import Profiles, Taggings
from recommender.ranking import TIE_DECIMALS
from survey.models import Tag, User
from survey.services.engine.site import Site

MOST_IN_MEANING, MOST_IN_PROFILE = 8, 24


class WeightedTag(TypedDict):
    tag: str
    weight: float


class Meaning(TypedDict):
    tag: str
    films: int
    related: list[WeightedTag]


class TagModel(TypedDict):
    tag_meanings: list[Meaning]
    tag_profile: list[WeightedTag]


def describe(site: Site, user: User) -> TagModel:
    """Their most used tags first. Someone who has tagged nothing costs one query and no fitting."""
    if not user.taggings.exists():
        return TagModel(tag_meanings=[], tag_profile=[])
    data, profile = site.data, site.scorer(user).profiles
    model = cast(WeightedTags, site.snapshot.model(WeightedTags.name))
    profile, names = _with_own_words(user, data.catalogue, profile)
    meanings = model.meanings(profile)

    def heaviest(weights: list[tuple[int, float]], most: int) -> list[WeightedTag]:
        ordered = sorted(weights, key=lambda pair: (-round(pair[1], TIE_DECIMALS), names[pair[0]]))
        return [WeightedTag(tag=names[tag], weight=weight) for tag, weight in ordered[:most]]

    used = Counter(sorted(profile.taggings.tags.tolist(), key=names.__getitem__))
    return TagModel(
        tag_meanings=[
            Meaning(tag=names[tag], films=films, related=heaviest(meanings[tag], MOST_IN_MEANING))
            for tag, films in used.most_common()
        ],
        tag_profile=heaviest(model.tag_profile(profile), MOST_IN_PROFILE),
    )


def _with_own_words(user: User, catalogue: Catalogue, profile: Profiles) -> tuple[Profiles, list[str]]:
    """The profile with a position for each private word, after the catalogue's tags; and all the names."""
    rows = list(user.taggings.exclude(tag__status=Tag.Status.HIDDEN).values_list("item", "tag__name"))
    names = [*catalogue.tags, *sorted({name for _, name in rows} - catalogue.tag_positions.keys())]
    columns = {name: column for column, name in enumerate(names)}
    films, zeros = positions(catalogue.ids, [item for item, _ in rows]), np.zeros(len(rows), np.int32)
    tags = np.array([columns[name] for _, name in rows], np.int32)
    taggings = Taggings(zeros, films, tags, zeros.astype(bool), zeros)
    return replace(profile, taggings=taggings.where(films >= 0)), names
