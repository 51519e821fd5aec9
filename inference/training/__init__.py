"""Makes model packs. Needs the `training` extra, and is never imported at run time."""
