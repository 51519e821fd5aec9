"""Draws the icon in the formats of Windows and macOS."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import resources


def draw(folder: Path) -> None:
    reader = QImageReader(str(resources.ICON))
    reader.setScaledSize(QSize(1024, 1024))
    reader.read().save(str(folder / "caselight.png"))
    with Image.open(folder / "caselight.png") as picture:
        picture.save(folder / "caselight.ico")
        picture.save(folder / "caselight.icns")
