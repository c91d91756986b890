"""From ratings to lists: what is stale, the snapshot, scoring, stored results and the one cache."""
