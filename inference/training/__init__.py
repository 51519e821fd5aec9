"""Makes model packs. Needs the `training` extra, and only the `train` command imports it."""


class TrainingError(Exception):
    """Why training cannot start or go on, in words for the person who asked for it."""
