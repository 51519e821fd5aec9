"""Suggestions and a reviewer's decisions, and the case that they make together."""
