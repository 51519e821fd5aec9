"""One field of the form: its editor, where its value came from, and what is wrong with what was typed."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from app.case.fields import Field, Value, format_value, parse_value
from app.review.items import Entry
from app.review.wording import editable, spoken
from inference.analysis import DateOrder
from resources.translations import tr, tr_context, tr_later
from ui.widgets.basic import PlainLabel, button, column, combo_box, container, row
from ui.widgets.countries import country_words, offer_countries

_HINTS = {"date": tr("2024-03-15, 2024-03 or 2024"), "country": tr("Its name or code"), "code": tr("Not coded")}
# Exports name this field as E2B does, and an officer does not.
_FREQUENCY = Field("interval", "Frequency", example=tr_later("once daily or every 8 hours"))


_ORIGINS = {
    "imported": tr_context("value", "Imported"),
    "suggested": tr_context("value", "Suggested"),
    "accepted": tr_context("value", "Accepted"),
    "entered": tr_context("value", "Entered"),
}
# By whether the other value was imported, and whether it stands beside the first.
_CONFLICTS = {
    (True, False): tr_later("The follow-up says {value}."),
    (True, True): tr_later("The follow-up also says {value}."),
    (False, False): tr_later("The narrative says {value}."),
    (False, True): tr_later("The narrative also says {value}."),
}


class FieldEditor(QWidget):
    finished = Signal()
    entered = Signal()
    chose = Signal(object)  # a value, between two that disagree
    code_wanted = Signal()

    def __init__(self, spec: Field, names: tuple[str, ...] = ()) -> None:
        """`names` are the case's drugs or reactions, for a field that refers to one."""
        super().__init__()
        if spec.name == _FREQUENCY.name:
            spec = replace(spec, english=_FREQUENCY.english, example=_FREQUENCY.example)
        self.spec, self.entry, self.shown = spec, Entry(None, "imported"), ""
        self.input: QComboBox | QLineEdit | QPlainTextEdit
        if spec.kind in ("choice", "flag") or names:
            options = ["", *(names or (format_value(value, "choice") for value in spec.choices or (True, False)))]
            self.input = combo_box(spec.label, {option: option for option in options})
        elif spec.kind == "paragraph":
            self.input = QPlainTextEdit(tabChangesFocus=True)
            self.input.setFixedHeight(4 * self.fontMetrics().height())
        else:
            self.input = QLineEdit(
                placeholderText=_HINTS.get(spec.kind, spec.hint and tr("such as {example}", example=spec.hint))
            )
            if spec.kind == "country":
                offer_countries(self.input)
            self.input.setMaxLength(1_000_000)
            self.input.setReadOnly(spec.kind == "code")
            self.input.returnPressed.connect(self.code_wanted if spec.kind == "code" else self.finished)
        self.input.setAccessibleName(spec.label)
        self.input.installEventFilter(self)
        self.error, self._other = (
            PlainLabel(tone="danger", size=0.9, wrap=True),
            PlainLabel(tone="warning", size=0.9, wrap=True),
        )
        self.use = button(tr("Use that"), lambda: self.chose.emit(self.entry.conflict and self.entry.conflict.value))
        self.keep = button(tr("Keep this"), lambda: self.chose.emit(self.entry.value))
        self._conflict = container(column(self._other, row(self.use, self.keep), gap=2))
        coding = [button(tr("Code…"), self.code_wanted.emit)] * (spec.kind == "code")
        self.setLayout(column(row(self.input, *coding, gap=3), self.error, self._conflict, gap=2))
        self.setFocusProxy(self.input)
        self.refuse("")
        self.show_entry(None)

    @property
    def typed(self) -> str:
        if isinstance(self.input, QComboBox):
            return self.input.currentText()
        return self.input.text() if isinstance(self.input, QLineEdit) else self.input.toPlainText()

    @property
    def dirty(self) -> bool:
        return self.typed != self.shown

    @property
    def stored_words(self) -> str:
        value = self.entry.value
        return (
            country_words(value)
            if self.spec.kind == "country" and isinstance(value, str)
            else editable(self.spec, value)
        )

    def value(self, order: DateOrder | None) -> Value:
        return parse_value(self.spec, self.typed, order)

    def refuse(self, cause: str) -> None:
        self.error.set_text(cause)
        self.error.setVisible(bool(cause))

    def stored(self) -> None:
        self.shown = self.typed

    def yield_to_colleague(self) -> None:
        """If a colleague has changed this very field, their value is shown, with what was typed beside it."""
        if self.dirty and self.stored_words != self.shown:
            self.revert(tr("Someone else changed this first."))

    def revert(self, why: str) -> None:
        """Shows what is stored, and what was typed beside it."""
        self.refuse(tr("{why} You had typed: {typed}", why=why, typed=self.typed))
        self.stored()
        self.show_entry(self.entry)

    def show_entry(self, entry: Entry | None) -> None:
        """What is being typed is left alone."""
        self.entry = entry or Entry(None, "imported")
        if conflict := self.entry.conflict:
            says = _CONFLICTS[conflict.origin == "imported", bool(self.entry.others)]
            self._other.set_text(tr(says, value=spoken(self.spec, conflict.value)))
            # Once settled it leaves a gap, or the next field's buttons would move up under the pointer.
            policy = self._conflict.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            self._conflict.setSizePolicy(policy)
        self._conflict.setVisible(conflict is not None)
        if self.dirty:
            return
        words, font = self.stored_words, self.input.font()
        font.setItalic(self.entry.origin == "suggested")
        self.input.setFont(font)
        self.input.setToolTip(_ORIGINS[self.entry.origin] * bool(words))
        if isinstance(self.input, QComboBox):
            if self.input.findText(words) < 0:
                self.input.addItem(words)
            self.input.setCurrentText(words)
        elif words != self.typed and isinstance(self.input, QLineEdit):
            self.input.setText(words)
            self.input.setCursorPosition(0)
        elif words != self.typed and isinstance(self.input, QPlainTextEdit):
            self.input.setPlainText(words)
        self.stored()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self.entered.emit()
        elif event.type() == QEvent.Type.FocusOut and not self._shows_its_list():
            self.finished.emit()
        return False

    def _shows_its_list(self) -> bool:
        """To open its own list or menu is not to leave it. Half of "Allemagne" would be stored as Albania's code."""
        popup = QApplication.activePopupWidget()
        return popup is not None and self.input in (popup.parentWidget(), popup.focusProxy())
