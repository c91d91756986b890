"""`hybrid`: a weighted sum of signals from ratings, tags and time. docs/hybrid.md describes it."""

from recommender.algorithms.hybrid.algorithm import Hybrid

__all__ = ["Hybrid"]
