"""The workspace: a folder with one SQLite database of cases, suggestions, decisions and their audit trail."""
