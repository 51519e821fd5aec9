"""Periodic reports as tables, made from the cases as they were signed at a cut-off."""
