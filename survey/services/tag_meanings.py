"""What a person's tags mean to them, and their weighted-tag profile (Liang's RT and RU)."""

from collections import Counter
from typing import TypedDict, cast

from recommender.algorithms.weighted_tags import WeightedTags
from survey.models import SiteState, User
from survey.services import scoring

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


def describe(user: User) -> TagModel:
    """Their most used tags first. Someone who has tagged nothing costs one query and no fitting."""
    if not user.taggings.exists():
        return TagModel(tag_meanings=[], tag_profile=[])
    scene = scoring.scene(SiteState.load(), [user.pk])
    data, profile = scene.snapshot.data, scene.profiles
    model = cast(WeightedTags, scene.snapshot.model(WeightedTags.name))
    meanings = model.meanings(profile)  # like the profile, without other people's private tags

    def heaviest(weights: list[tuple[int, float]], most: int) -> list[WeightedTag]:
        return [WeightedTag(tag=data.catalogue.tags[tag], weight=weight) for tag, weight in weights[:most]]

    return TagModel(
        tag_meanings=[
            Meaning(
                tag=data.catalogue.tags[tag],
                films=films,
                related=heaviest(meanings[tag], MOST_IN_MEANING),
            )
            for tag, films in Counter(sorted(profile.taggings.tags.tolist())).most_common()
        ],
        tag_profile=heaviest(model.tag_profile(profile), MOST_IN_PROFILE),
    )
