"""Regulators' listings. See `docs/listings.md`."""
