"""A workspace on a PostgreSQL server, shared by a team."""
