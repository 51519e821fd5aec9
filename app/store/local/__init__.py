"""A workspace in a folder on this computer: its encrypted database, its keys and its backups."""
