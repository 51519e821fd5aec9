"""Entities, their labels, relations and frames, from one encoder pass."""
