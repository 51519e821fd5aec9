"""Trains a pack on a site's own labelled reports, and compares it with the pack in use."""
