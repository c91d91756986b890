"""Asking Wikidata and Wikipedia about films, once the owner has turned that on with `switch`."""
