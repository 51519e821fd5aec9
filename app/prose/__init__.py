"""A case in sentences, in English, French or Korean: its narrative, and a letter to its reporter."""
