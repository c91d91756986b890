"""A person's taste at a glance: the tags that they lean to and from, and how they hand out stars."""

from collections.abc import Callable
from typing import TypedDict

import numpy as np
from django.utils.text import get_text_list
from django.utils.translation import gettext as _

from recommender.leanings import Leaning, leanings
from survey.models import User
from survey.models.ratings import STARS
from survey.services.engine.cache import cached
from survey.services.engine.site import Site
from survey.services.taste.user_models import Example, Side, examples

MOST_TAGS, MOST_NAMED, MOST_TWINS = 8, 3, 6


class TagLean(TypedDict):
    tag: str
    same_films: list[str]  # other tags on exactly these films
    lean: float
    clear: bool
    films: int
    mean: float
    examples: list[Example]


class StarCount(TypedDict):
    stars: float
    films: int


class Overview(TypedDict):
    ratings: int
    mean: float | None
    distribution: list[StarCount]
    liked_tags: list[TagLean]
    disliked_tags: list[TagLean]
    favourites: list[Example]


def summary(overview: Overview, show: Callable[[str, Side], str] = lambda tag, side: tag) -> str:
    """A sentence for each side, which hedges unless its tags are clear. `show` writes one tag."""

    def sentence(side: Side, leans: list[TagLean], sure: str, unsure: str) -> str:
        clear = [lean for lean in leans if lean["clear"]]
        repeated = [lean for lean in leans if lean["films"] > 1]
        names = [show(lean["tag"], side) for lean in (clear or repeated or leans)[:MOST_NAMED]]
        return (sure if clear else unsure) % {"tags": get_text_list([*names], _("and"))} if names else ""

    liked = sentence(
        "positive", overview["liked_tags"], _("You go for %(tags)s."), _("So far you lean towards %(tags)s.")
    )
    disliked = sentence(
        "negative",
        overview["disliked_tags"],
        _("You are harder on %(tags)s."),
        _("You may be harder on %(tags)s."),
    )
    return f"{liked} {disliked}".strip() or _("No tag stands out yet.")


@cached(500)
def describe(site: Site, user: User) -> Overview:
    scorer = site.scorer(user)
    data, profile = site.data, scorer.profiles.whole
    ratings = profile.ratings
    stars, ids = ratings.data.astype(np.float64), scorer.item_ids[ratings.indices]

    def named(leaning: Leaning) -> TagLean:
        tag, *twins = (data.catalogue.tags[tag] for tag in leaning.tags[: MOST_TWINS + 1])
        rated = leaning.rated
        return TagLean(
            tag=tag,
            same_films=twins,
            lean=leaning.lean,
            clear=leaning.clear,
            films=len(rated),
            mean=float(stars[rated].mean()),
            examples=examples(ids[rated], stars[rated], -np.sign(leaning.lean) * stars[rated]),
        )

    acclaim = np.append(data.biases["items"], 0).take(ratings.indices, mode="clip")
    liked, disliked = leanings(scorer.item_tags, ratings.indices, stars, acclaim, MOST_TAGS)
    # Among equal ratings, the films that carry most of the liked tags picture the summary best.
    typical = np.zeros(len(stars))
    for leaning in liked:
        typical[leaning.rated] += 0.25 / MOST_TAGS
    good = profile.is_positive
    return Overview(
        ratings=len(stars),
        mean=float(stars.mean()) if len(stars) else None,
        distribution=[StarCount(stars=each, films=int((stars == each).sum())) for each in sorted(STARS)],
        liked_tags=[named(leaning) for leaning in liked],
        disliked_tags=[named(leaning) for leaning in disliked],
        favourites=examples(ids[good], stars[good], -(stars + typical)[good]),
    )
