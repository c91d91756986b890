"""Files as tables of text, and their cells as values."""
