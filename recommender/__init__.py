"""Recommender models, data sets and evaluation, as a plain library."""
