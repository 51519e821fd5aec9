"""ICH E2B(R3) and E2B(R2), in and out. See `docs/e2b.md`."""
