"""Studies: the owner's design, a participant's way through it, and what came of it."""
