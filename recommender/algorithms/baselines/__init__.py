"""The algorithms that ours are compared with."""
