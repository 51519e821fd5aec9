"""Setting Caselight up, and building the bundle that runs without Python. See `docs/reference/install.md`."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parent
# One of PyInstaller's entries: its name in the bundle, where it comes from, and its kind.
Entry = tuple[str, str, str]


class BuildError(Exception):
    """Why there is no bundle."""
