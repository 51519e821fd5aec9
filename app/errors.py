"""Errors are either the user's to mend, and shown as they are, or a bug."""


class UserError(Exception):
    """Its message names the cause in plain words. Nothing stored was changed."""
