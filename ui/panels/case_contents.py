"""The Case tab: the sheet, or in its place all the fields of one row."""

from PySide6.QtCore import QRect, Signal
from PySide6.QtWidgets import QStackedWidget

from app.case.fields import FIELDS
from app.case.followup import SINGLE_SECTIONS
from app.case.problems import Problem
from ui.panels.case_page import CasePage
from ui.panels.case_rows import Field
from ui.panels.case_sheet import CaseSheet
from ui.panels.cell_editor import CellEditor
from ui.panels.form import FormPanel
from ui.session import ReviewSession
from ui.widgets.basic import column


class CaseContents(CasePage):
    form_closed = Signal()

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.case, self.form, self._stack = CaseSheet(session), FormPanel(session), QStackedWidget()
        self._stack.addWidget(self.case)
        self._stack.addWidget(self.form)
        self.setLayout(column(self._stack))
        self.setFocusProxy(self.case)
        self.editor = CellEditor(session, self)
        self._forms = (self.form, self.editor)
        self.case.editor_wanted.connect(self._edit_cell)
        self.case.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.editor.stepped.connect(self.case.step)
        self.form.closed.connect(self._close_form)
        session.form_wanted.connect(self._open_form)
        session.editors.append(lambda: all(each.store() for each in self._forms))

    @property
    def typing(self) -> bool:
        return any(editor.dirty for each in self._forms for editor in each.editors.values())

    def drop_typing(self) -> None:
        for each in self._forms:
            each.drop()

    def revert_unstored(self) -> None:
        for each in self._forms:
            each.revert_unstored()

    def refresh(self) -> None:
        self.case.refresh()

    def reveal(self, problem: Problem) -> None:
        """Opens the field's cell, or the row's form where the field has no cell while it is empty."""
        if problem.section not in FIELDS or not self._session.commit_edits():
            return
        self.drop_typing()
        single, name = problem.section in SINGLE_SECTIONS, problem.field or ""
        item = self._session.current.item([problem.section] if single else list(problem.ids))
        if item and (choice := self.case.find_choice(item, name)):
            self.case.go_to(choice)
        elif position := self.case.find_field(item, name) if item else self.case.find_new(problem.section):
            self.case.go_to(position)
            self.case.opened.emit()
            if name in self.editor.editors:
                self.editor.editors[name].setFocus()
        else:
            self._open_form(item.section if item else problem.section, list(problem.ids), name, [])

    def _cell_area(self) -> QRect:
        area = self.case.area_of(self.case.position) if self.case.position else QRect()
        return area.translated(self.case.viewport().mapTo(self, self.rect().topLeft()))

    def _edit_cell(self, field: Field) -> None:
        self.editor.open_at(field, self._cell_area())

    def _scrolled(self) -> None:
        if self.editor.editors:
            self.editor.follow(self._cell_area())

    def _open_form(self, section: str, ids: list[str], field: str, drug: list[str]) -> None:
        if self._session.commit_edits():
            self.editor.drop()
            self.form.edit(section, ids, field, drug)
            self._session.tab_wanted.emit("case")
            self._stack.setCurrentWidget(self.form)
            self.setFocusProxy(self.form)
            self.form.setFocus()

    def _close_form(self) -> None:
        self._stack.setCurrentWidget(self.case)
        self.setFocusProxy(self.case)
        self.form_closed.emit()
