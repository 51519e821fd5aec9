"""What all dialogs share, and the small general ones."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLayout, QLineEdit, QListWidget, QWidget

from app.errors import UserError
from inference.pack import PackError
from inference.text.folding import fold_key
from resources.translations import tr
from ui.widgets.basic import PlainLabel, column
from ui.widgets.outline import Line, Outline

Option = tuple[str, Callable[[], object]]


class Dialog(QDialog):
    """If `submit` refuses, the dialog stays open with the cause and all that was typed."""

    def __init__(self, parent: QWidget | None, title: str, confirm: str | None, cancel: str = tr("Cancel")) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.error = PlainLabel(tone="danger", wrap=True)
        # Without a parent until it is laid out, since the focus goes through widgets in the order of their adoption.
        self.buttons = QDialogButtonBox()
        self._default = self.buttons.addButton(confirm, QDialogButtonBox.ButtonRole.AcceptRole) if confirm else None
        self.buttons.addButton(cancel, QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def present(self, *parts: QWidget | QLayout | None, size: tuple[int, int] = (460, 0)) -> None:
        self.setLayout(layout := column(*parts, self.error, self.buttons, margin=14, gap=10))
        if self._default:  # Only now, or the dialog forgets it once the button has had the focus.
            self._default.setDefault(True)
        self.error.hide()
        self.ensurePolished()
        # A row of buttons or tabs is as wide as its language makes it.
        self.setMinimumWidth(max(min(size[0], 460), layout.minimumSize().width()))
        width = max(size[0], self.minimumWidth())
        self.resize(width, max(size[1], self.heightForWidth(width)))
        self.open()

    def submit(self) -> None:
        """Raises UserError to refuse."""

    def ask_to_wait(self) -> None:
        self.error.set_text(tr("One moment…"), "quiet")
        self.error.show()

    def refuse(self, cause: str) -> None:
        self.error.set_text(cause, "danger")
        self.error.setVisible(bool(cause))
        # Qt leaves wrapped lines out of a window's least height, and would take their room from the fields.
        if layout := self.layout():
            layout.activate()
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def accept(self) -> None:
        self.attempt(self.submit)

    def attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
        except (UserError, PackError) as error:
            self.refuse(str(error))
        else:
            super().accept()


def form(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for label, part in rows:
        first = part if isinstance(part, QWidget) else (item := part.itemAt(0)) and item.widget()
        if first:
            first.setAccessibleName(label)
        layout.addRow(label, part)
    return layout


class QuestionDialog(Dialog):
    """Asks for a line of text, or for several."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        question: str,
        fields: dict[str, str],
        answered: Callable[..., object],
        buttons: tuple[str, str] = (tr("OK"), tr("Cancel")),
    ) -> None:
        super().__init__(parent, title, *buttons)
        self._answered = answered
        self.fields = {label: QLineEdit(value) for label, value in fields.items()}
        self.present(PlainLabel(question, wrap=True), form(*self.fields.items()))
        next(iter(self.fields.values())).setFocus()

    def submit(self) -> None:
        self._answered(*(field.text().strip() for field in self.fields.values()))


class NoticeDialog(Dialog):
    """Something to read. Following one of its links closes it."""

    def __init__(
        self, parent: QWidget | None, title: str, lines: Iterable[Line], confirm: Option | None = None
    ) -> None:
        super().__init__(parent, title, confirm[0] if confirm else None, tr("Back") if confirm else tr("Close"))
        self.outline = Outline(title, lines)
        self.outline.anchorClicked.connect(self.reject)
        self._confirm = confirm
        height = sum(
            24 + 18 * (len(line.text) // 80) + 18 * len((line.note or "").splitlines())
            for line in self.outline.lines[:30]
        )
        tallest = max(560, parent.height() * 3 // 4 if parent else 0)
        self.present(self.outline, size=(620, min(tallest, 130 + height)))
        self.buttons.buttons()[0].setFocus()

    def submit(self) -> None:
        if self._confirm:
            self._confirm[1]()


class PickerDialog(Dialog):
    """One of many, narrowed by typing. With a `search`, the typed words are looked up instead."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        options: Sequence[Option] | Callable[[str], Sequence[Option]],
        words: str = "",
    ) -> None:
        super().__init__(parent, title, tr("Choose"))
        self._options = options
        self._shown: Sequence[Option] = []
        self.typed, self.list = QLineEdit(words), QListWidget()
        self.typed.setPlaceholderText(tr("Type to narrow the list"))
        self.typed.setAccessibleName(tr("Search"))
        self.list.setAccessibleName(title)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.itemClicked.connect(self.accept)
        self.typed.textChanged.connect(self._narrow)
        self._narrow(words)
        self.present(self.typed, self.list, size=(480, 440))
        self.typed.setFocus()

    def submit(self) -> None:
        if not self._shown:
            raise UserError(tr("Nothing matches these words."))
        self._shown[self.list.currentRow()][1]()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key())):
            self.list.setCurrentRow((self.list.currentRow() + step) % max(self.list.count(), 1))
        else:
            super().keyPressEvent(event)

    def _narrow(self, words: str) -> None:
        if callable(self._options):
            self._shown = self._options(words)
        else:
            sought = fold_key(words)
            found = [option for option in self._options if all(word in fold_key(option[0]) for word in sought.split())]
            self._shown = sorted(found, key=lambda option: not fold_key(option[0]).startswith(sought))
        self.list.clear()
        self.list.addItems([" ".join(label.split()) for label, _ in self._shown])
        self.list.setCurrentRow(0)
