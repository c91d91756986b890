"""Every algorithm by name, for the site, the commands and the evaluation alike."""

from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import Any

from recommender.algorithm import Algorithm
from recommender.algorithms.baselines.als import Als
from recommender.algorithms.baselines.ease import Ease
from recommender.algorithms.baselines.item_based import ItemKnn
from recommender.algorithms.baselines.popular import Popular
from recommender.algorithms.baselines.tag_clusters import TagClusters
from recommender.algorithms.baselines.tag_fusion import TagFusion
from recommender.algorithms.baselines.tag_rules import TagRules
from recommender.algorithms.baselines.taxonomy import Taxonomy
from recommender.algorithms.baselines.tf_iuf import TfIuf
from recommender.algorithms.baselines.user_based import UserKnn
from recommender.algorithms.baselines.vector import Vector
from recommender.algorithms.enriched import Enriched, Initial
from recommender.algorithms.hybrid import Hybrid
from recommender.algorithms.weighted_tags import WeightedTags
from recommender.errors import InputError

DEFAULT = Hybrid.name

ALGORITHMS: dict[str, type[Algorithm]] = {
    algorithm.name: algorithm
    for algorithm in (
        Hybrid,
        Enriched,
        Initial,
        Popular,
        UserKnn,
        ItemKnn,
        Vector,
        Ease,
        WeightedTags,
        TfIuf,
        TagFusion,
        TagClusters,
        TagRules,
        Taxonomy,
    )
}
if find_spec("implicit"):
    ALGORITHMS[Als.name] = Als
_PLUGINS = entry_points(group="tagrec.algorithms")
ALGORITHMS |= {plugin.load().name: plugin.load() for plugin in _PLUGINS}
PLUGIN_VERSIONS = {plugin.dist.name: plugin.dist.version for plugin in _PLUGINS if plugin.dist}


def find(name: str) -> type[Algorithm]:
    if name == Als.name and name not in ALGORITHMS:
        raise InputError("als needs the implicit library. Install it with: pip install implicit")
    if name not in ALGORITHMS:
        raise InputError(f"Unknown algorithm '{name}'. Choose from: {', '.join(ALGORITHMS)}.")
    return ALGORITHMS[name]


def create(name: str, /, **parameters: Any) -> Algorithm:
    """An unfitted algorithm."""
    return find(name)(**parameters)
