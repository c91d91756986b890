"""Ways to read star ratings as the implicit feedback that EASE and ALS take."""

from typing import Any

from scipy.sparse import csr_array

from recommender.config import parameter
from recommender.maths.sparse import binary, with_values
from recommender.profiles import Profiles

KINDS = ("rated", "liked", "stars")
TYPICAL_STARS = 3.5


def feedback_parameter() -> Any:
    return parameter(
        "rated", "What counts: every rated film, the liked ones, or each by its stars", choices=KINDS
    )


def feedback(profiles: Profiles, kind: str) -> csr_array:
    if kind == "stars":
        # On the scale of the other two, so that one range of regularisation suits all three.
        return with_values(profiles.ratings, profiles.ratings.data / TYPICAL_STARS)
    return profiles.positives if kind == "liked" else binary(profiles.ratings)
