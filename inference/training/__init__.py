"""Makes model packs. Needs the `training` extra, and is never imported at run time."""


class TrainingError(Exception):
    """Why training cannot start or go on, in words for the person who asked for it."""
