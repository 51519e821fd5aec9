"""The system's dialogs for files and folders."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QBoxLayout, QFileDialog, QLineEdit, QWidget

from resources.translations import tr
from ui.widgets.basic import button, row


def documents_folder() -> Path:
    documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    return documents if documents.is_dir() else Path.home()


def choose_files(parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], object]) -> None:
    _open(QFileDialog(parent, title, "", kinds), QFileDialog.FileMode.ExistingFiles, chosen)


def choose_file(parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object]) -> None:
    _open(QFileDialog(parent, title, "", kinds), QFileDialog.FileMode.ExistingFile, lambda paths: chosen(paths[0]))


def choose_folder(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    _open(QFileDialog(parent, title), QFileDialog.FileMode.Directory, lambda paths: chosen(paths[0]))


def choose_target(parent: QWidget, suggested: Path, chosen: Callable[[Path], object]) -> None:
    """A name alone is offered among the user's documents, since the working folder may be the program's own."""
    dialog = QFileDialog(parent, tr("Save as"), str(documents_folder() / suggested.parent), f"*{suggested.suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.selectFile(suggested.name)
    _open(dialog, QFileDialog.FileMode.AnyFile, lambda paths: chosen(paths[0]))


def path_field(field: QLineEdit, browse: Callable[[Callable[[Path], object]], object]) -> QBoxLayout:
    return row(field, button(tr("Browse…"), lambda: browse(lambda path: field.setText(str(path)))))


def _open(dialog: QFileDialog, mode: QFileDialog.FileMode, chosen: Callable[[list[Path]], object]) -> None:
    dialog.setFileMode(mode)
    # Qt's own catalogues lack these two, which show where the system has no chooser.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("&Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("Files of &type:"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()
