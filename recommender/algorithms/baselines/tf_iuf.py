from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from scipy.sparse import csr_array

from recommender.algorithms.baselines.tag_neighbours import TagNeighbours
from recommender.algorithms.implied_taggings import tag_counts
from recommender.maths.sparse import idf, scale_columns
from recommender.profiles import Profiles


class TfIuf(TagNeighbours):
    """After Diederich: a person is their count of each tag × its inverse user frequency."""

    name = "tf-iuf"
    label = "Same tags"
    summary = "What the people who use the same tags as you chose. Rare tags count the most."
    grid: ClassVar[Mapping[str, Sequence[Any]]] = {"neighbours": (20, 40, 80, 160)}

    def learn(self) -> None:
        self.iuf = idf(self.frequencies(self.data.profiles))
        super().learn()

    def frequencies(self, profiles: Profiles) -> csr_array:
        """People × tags."""
        return tag_counts(profiles, self.data.item_tags)

    def describe(self, profiles: Profiles) -> csr_array:
        return scale_columns(self.frequencies(profiles), self.iuf)
