"""After ARTE: association rules expand each person's tags before neighbours are found."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.sparse import csr_array

from recommender.algorithms.baselines.tf_iuf import TfIuf
from recommender.algorithms.baselines.user_based import NeighboursConfig
from recommender.algorithms.implied_taggings import most_used
from recommender.config import parameter
from recommender.maths.sparse import row_sums
from recommender.profiles import Profiles

MAX_TAGS = 200  # given to mlxtend, which can then return no more than 39,800 rules
MAX_ITEMS = 10_000


@dataclass(frozen=True)
class TagRulesConfig(NeighboursConfig):
    min_support: float = parameter(0.005, "Share of the films that must carry both tags", low=0.0001, high=1)
    min_confidence: float = parameter(0.5, "Share of one tag's films that must carry the other", high=1)


def mine_rules(item_tags: csr_array, min_support: float, min_confidence: float) -> csr_array:
    """Tags × tags: the confidence of each rule "row implies column". An item's tag set is a transaction."""
    shape = (item_tags.shape[1],) * 2
    tags = most_used(item_tags, MAX_TAGS)
    if len(tags) < 2:
        return csr_array(shape)
    # Imported late: with pandas they are slow to load, and scoring needs neither.
    from mlxtend.frequent_patterns import apriori, association_rules
    from pandas import DataFrame

    items = np.flatnonzero(row_sums(item_tags))
    table = item_tags[items[:: ceil(len(items) / MAX_ITEMS)]][:, tags].astype(bool).toarray()
    itemsets = apriori(DataFrame(table), min_support=min_support, max_len=2, low_memory=True)
    if itemsets.empty:
        return csr_array(shape)
    rules = association_rules(itemsets, min_threshold=min_confidence, return_metrics=["confidence"])
    cells = tuple(tags[[tag for (tag,) in rules[side]]] for side in ("antecedents", "consequents"))
    return csr_array((rules["confidence"].to_numpy(float), cells), shape=shape)


class TagRules(TfIuf):
    """`tf-iuf` where each use of a tag also counts, by the rule's confidence, for the tags it implies."""

    name = "tag-rules"
    label = "Tags that go together"
    summary = "Adds the tags that usually come with yours, then looks at what people with those tags chose."
    config_type = TagRulesConfig
    grid = {**TfIuf.grid, "min_confidence": (0.5, 0.8)}

    def learn(self) -> None:
        self.rules = mine_rules(self.data.item_tags, self.config.min_support, self.config.min_confidence)
        super().learn()

    def frequencies(self, profiles: Profiles) -> csr_array:
        own = super().frequencies(profiles)
        return own + own @ self.rules
