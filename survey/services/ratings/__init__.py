"""What one person says about films: stars, tags, the watchlist, steering and imports."""
