"""Commands that work from file to file, with no database and no Django."""
