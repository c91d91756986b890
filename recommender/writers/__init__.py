"""Writing data sets and results to files."""
