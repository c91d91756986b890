"""Liang's recommender based on weighted tags (2010)."""

from recommender.algorithms.weighted_tags.model import WeightedTags
