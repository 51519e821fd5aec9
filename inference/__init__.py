"""Text in, analysis out. Knows nothing of cases, databases or Qt."""
