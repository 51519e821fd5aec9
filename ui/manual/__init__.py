"""Shows the pages of `docs/` in a window of their own, without a network."""
