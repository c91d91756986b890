"""`hybrid`: a weighted sum of signals from ratings, tags and time. See docs/reference/algorithms.md."""

from recommender.algorithms.hybrid.algorithm import Hybrid
