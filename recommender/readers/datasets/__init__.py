"""The layouts of whole data sets."""
