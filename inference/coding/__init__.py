"""Ranks the names of any dictionary for a wording, by their words and by their meaning."""
