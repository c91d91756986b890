import numpy as np

from recommender.algorithm import Algorithm, Part, Source
from recommender.maths.sparse import column_counts
from recommender.profiles import Profiles


class Popular(Algorithm):
    """Score = how many people rated the item at or above their own mean."""

    name = "popular"
    label = "Most liked"
    summary = "The films that the most people liked, the same for everyone."

    def learn(self) -> None:
        self.likes = column_counts(self.data.profiles.positives).astype(np.float64)

    def score(self, profiles: Profiles) -> np.ndarray:
        return np.tile(self.likes, (len(profiles), 1))

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        return [[Part(Source.POPULARITY, float(self.likes[item]))] for item in items]
