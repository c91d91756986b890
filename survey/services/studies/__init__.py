"""Experiments with volunteers, and evaluations of algorithms on the site's data."""
