"""After Niwa: tags are clustered by co-occurrence, and items are reached through the clusters."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithm import Algorithm, Part, Source
from recommender.algorithms import implied_taggings
from recommender.config import Config, parameter
from recommender.maths.sparse import as_float64, dense_product, idf, incidence, scale_rows, tally, unit_rows
from recommender.profiles import Profiles


@dataclass(frozen=True)
class TagClustersConfig(Config):
    clusters: int = parameter(200, "Groups of tags, each led by one of the most used", low=1, high=2000)


def cluster(item_tags: csr_array, leaders: np.ndarray) -> csr_array:
    """Tags × leaders: 1 at the leader whose items have the highest cosine with the tag's, if any has one."""
    unit_vectors = unit_rows(as_float64(item_tags.T.tocsr()))
    cosines = unit_vectors @ unit_vectors[leaders].T
    tags = np.flatnonzero(np.diff(cosines.indptr))
    cosines.sort_indices()
    return incidence(tags, cosines[tags].argmax(axis=1) if len(tags) else [], cosines.shape)


class TagClusters(Algorithm):
    """Score = Σ over clusters of the person's affinity × the item's.

    An affinity sums tf-idf over the cluster's tags. A person's have length 1, and an item's have length
    √(1 + the people who tagged or liked it).
    """

    name = "tag-clusters"
    label = "Tag themes"
    summary = "Groups tags into themes, and picks well-known films from the themes you favour."
    config_type = TagClustersConfig
    grid = {"clusters": (50, 200, 800)}

    def learn(self) -> None:
        item_tags, people = self.data.item_tags, self.data.profiles
        self.leaders = implied_taggings.most_used(item_tags, self.config.clusters)
        self.membership = scale_rows(as_float64(cluster(item_tags, self.leaders)), idf(item_tags))
        uses = tally(people.taggings.items, people.taggings.tags, item_tags.shape).maximum(item_tags)
        collectors = implied_taggings.collected(people).count_nonzero(axis=0)
        self.cluster_items = scale_rows(unit_rows(uses @ self.membership), np.sqrt(1 + collectors)).T.tocsr()
        self.popularity = implied_taggings.popularity(self.data)

    def score(self, profiles: Profiles) -> np.ndarray:
        personal = dense_product(self._affinities(profiles), self.cluster_items)
        return implied_taggings.with_popularity(personal, self.popularity)

    def explain(self, profile: Profiles, items: np.ndarray) -> list[list[Part]]:
        """One part for each cluster, under its leader's name."""
        own = self._affinities(profile)
        terms = own.data[:, None] * self.cluster_items[own.indices][:, items].toarray()
        tags = self.leaders[own.indices].tolist()
        parts = [
            [Part(Source.OWN_TAG, value, tag=tag) for tag, value in zip(tags, column, strict=True) if value]
            for column in terms.T.tolist()
        ]
        personal = dense_product(own, self.cluster_items)
        return implied_taggings.with_popularity_parts(parts, personal, self.popularity[items])

    def _affinities(self, profiles: Profiles) -> csr_array:
        return unit_rows(implied_taggings.tag_counts(profiles, self.data.item_tags) @ self.membership)
