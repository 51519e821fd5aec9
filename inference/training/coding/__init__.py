"""Trains the coding model: `python -m inference.training.coding SHARED PACK`."""
