"""Film titles: one normal form, and the search, matching, duplicates and franchises that rest on it."""
