"""Everything on My model."""
