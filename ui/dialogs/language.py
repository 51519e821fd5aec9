"""Choosing the language. It belongs to whoever is logged in to the computer, and not to a workspace."""

from PySide6.QtWidgets import QWidget

from app.errors import UserError
from resources.translations import formats, tr
from resources.translations.language import LANGUAGES, choose_language, chosen_language, speaking, system_language
from ui.widgets.basic import PlainLabel, column, combo_box
from ui.widgets.dialog import Dialog


class LanguageField(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._stored = chosen_language()
        names = {code: formats.language_name(code, in_itself=True).capitalize() for code in LANGUAGES}
        system = tr("System ({language})", language=names[system_language()])
        self.choice = combo_box(tr("Language"), {None: system, **names}, self._stored)
        self.note = PlainLabel(tone="quiet", wrap=True)
        self.setLayout(column(self.choice, self.note, gap=2))
        self.setFocusProxy(self.choice)
        self.choice.currentIndexChanged.connect(self._explain)
        self._explain()

    def store(self) -> None:
        if self.choice.currentData() != self._stored:
            try:
                choose_language(self.choice.currentData())
            except OSError as error:
                raise UserError(tr("The language cannot be stored in {file}.", file=error.filename)) from error

    def _explain(self) -> None:
        """In the chosen language, since it may be the only one that the user reads."""
        with speaking(self.choice.currentData() or system_language()):
            self.note.set_text(tr("The language applies from the next start of Caselight."))


class LanguageDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("Language"), tr("Save"))
        self.language = LanguageField()
        self.present(self.language)
        self.language.setFocus()

    def submit(self) -> None:
        self.language.store()
