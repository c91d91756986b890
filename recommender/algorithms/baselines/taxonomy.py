"""After Tag-TPR: each person's tags stand for the topics of the items that were given them."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from recommender.algorithms.baselines.tag_neighbours import TagNeighbours
from recommender.algorithms.baselines.user_based import NeighboursConfig
from recommender.algorithms.implied_taggings import most_used, tags_per_item, untagged
from recommender.config import parameter
from recommender.maths.sparse import as_float64, idf, row_shares, scale_columns
from recommender.profiles import Profiles


@dataclass(frozen=True)
class TaxonomyConfig(NeighboursConfig):
    topics: int = parameter(100, "Most used tags that serve as topics where no film has a genre", low=1)


class Taxonomy(TagNeighbours):
    """A tag is the mean of its items' topic shares, and a person the sum of their tags by use, × idf.

    The tag's item count cancels, so each tagging adds its item's topic shares once.
    """

    name = "taxonomy"
    label = "Same genres"
    summary = "What the people who favour the same genres as you chose."
    config_type = TaxonomyConfig
    grid = {"neighbours": (20, 40, 80, 160)}

    def learn(self) -> None:
        topics = self.data.catalogue.genres
        if not topics.nnz:
            topics = self.data.item_tags[:, most_used(self.data.item_tags, self.config.topics)]
        self.item_topics = scale_columns(row_shares(as_float64(topics)), idf(topics))
        super().learn()

    def describe(self, profiles: Profiles) -> csr_array:
        return (tags_per_item(profiles) + untagged(profiles.positives, profiles)) @ self.item_topics
