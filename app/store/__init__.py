"""The workspace: its cases, decisions and audit trail, in a folder (`local`) or on PostgreSQL (`server`)."""
