"""Regulators' listings. See `docs/reference/listings.md`."""
