"""Typing into a block of the case. Each field is stored as soon as it is left."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QWidget

from app.case.fields import FIELD_BY_NAME, FIELDS, REGIONAL_FIELDS, SECTION_TITLES, Value
from app.case.followup import SINGLE_SECTIONS
from app.errors import UserError
from app.receivers import RECEIVERS
from app.review.decisions import Change
from app.review.items import Item
from app.review.state import Review
from app.review.summaries import related
from app.review.verbs import form, spans
from app.store.workspace import Outdated
from resources.translations import tr
from ui import theme
from ui.dialogs.coding import pick_code
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, container, row, scroll_area
from ui.widgets.field_editor import FieldEditor

_REFERS = {"drug": "drugs", "reaction": "reactions"}


class FieldForm(QWidget):
    """Some fields of one block, and the storing of what is typed there."""

    closed = Signal()

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self._section = session, ""
        self._storing = self._existed = self._unstored = False
        self._ids: list[str] = []
        self._drug: list[str] = []
        self.editors: dict[str, FieldEditor] = {}
        session.opened.connect(self.drop)
        session.changed.connect(self._show)

    @property
    def item(self) -> Item | None:
        return self._session.review.item(self._ids) if self._session.review and self.editors else None

    def begin(
        self, section: str, ids: list[str], names: Iterable[str], drug: list[str], field: str = ""
    ) -> QFormLayout:
        """With no `ids` the block is new, and is added once it has a value."""
        items = self._session.current.items
        self._section, self._ids, self._drug = (
            section,
            [section] if section in SINGLE_SECTIONS else list(ids),
            list(drug),
        )
        self.editors, self._existed, self._unstored, layout = {}, False, False, QFormLayout()
        layout.setVerticalSpacing(4)
        for spec in map(FIELD_BY_NAME[section].__getitem__, names):
            editor = FieldEditor(spec, tuple(item.title for item in items.get(_REFERS.get(spec.name, ""), ())))
            editor.finished.connect(self.store)
            editor.entered.connect(partial(self._highlight, editor))
            editor.chose.connect(partial(self._choose, spec.name))
            editor.code_wanted.connect(partial(self._code, spec.name))
            layout.addRow(editor.input.accessibleName(), editor)
            self.editors[spec.name] = editor
        self._show()
        wanted = self.editors.get(field) or next((e for e in self.editors.values() if e.entry.conflict), None)
        self.setFocusProxy(wanted or next(iter(self.editors.values())))
        return layout

    def store(self) -> bool:
        """False where something typed could not be stored. It then stays in its field, with the cause beside it."""
        dirty = {name: editor for name, editor in self.editors.items() if editor.dirty}
        if self._storing or self._session.asking or not dirty:
            return not dirty
        typed: dict[str, Value] = {}
        for name, editor in dirty.items():
            try:
                editor.refuse("")
                typed[name] = editor.value(self._session.current.settings.date_order)
            except UserError as error:
                editor.refuse(str(error))
        self._storing = True
        try:
            if typed:
                self._write(typed)
        except Outdated as error:
            for editor in self.editors.values():
                editor.yield_to_colleague()
            self._session.message_posted.emit(str(error), "danger")
            return False
        except UserError as error:
            self.editors[next(iter(typed))].refuse(str(error))
        finally:
            self._storing = False
        unstored = any(editor.dirty for editor in self.editors.values())
        if unstored and not self._session.asking:
            self._session.message_posted.emit(
                tr("A field is not stored. Mend it, or press Esc to drop what was typed."), "danger"
            )
        return not unstored

    def revert_unstored(self) -> None:
        """After a fault in storing, no field may go on looking as if it were stored."""
        if self._unstored and not self._session.asking:
            self._unstored = False
            for editor in self.editors.values():
                if editor.dirty and editor.stored_words == editor.shown:
                    editor.revert(tr("This was not stored."))
                editor.stored()
            self._show()

    def finish(self) -> None:
        if self.store():
            self.drop()

    def _write(self, typed: dict[str, Value]) -> None:
        review, self._unstored = self._session.current, True
        if item := self.item:
            change = form.set_fields(review, item, typed, accept_rest=False)
        else:
            change = form.add_item(review, self._section, typed, review.item(self._drug))
            self._ids = [key.removeprefix("item/") for key in change.values if key.startswith("item/")]
        editors = [self.editors[name] for name in typed]

        def stored() -> None:
            self._unstored = False
            for editor in editors:
                editor.stored()
            self._show()

        self._session.do(change, stored)

    def _choose(self, name: str, value: Value) -> None:
        self._change(partial(form.set_fields, typed={name: value}, accept_rest=False))

    def _code(self, name: str) -> None:
        if self.store() and (item := self.item):
            self._session.attempt(lambda: pick_code(self._session, item, name))

    def _change(self, verb: Callable[[Review, Item], Change]) -> None:
        if self.store() and (item := self.item):
            self._session.attempt(lambda: self._session.do(verb(self._session.current, item)))

    def _highlight(self, editor: FieldEditor) -> None:
        spans = (*editor.entry.spans, *(editor.entry.conflict.spans if editor.entry.conflict else ()))
        self._session.select(item=self.item, highlighted=[(span.entity.start, span.entity.end) for span in spans])

    def _show(self) -> None:
        if not self.editors:
            return
        item = self.item
        if item is None and self._existed:
            self.drop()
            return
        self._existed, self._ids = item is not None, item.ids if item else self._ids
        for name, editor in self.editors.items():
            editor.show_entry(item.entries.get(name) if item else None)

    def drop(self) -> None:
        """Closes the form, without what is typed and not stored."""
        if self.editors:
            self.editors = {}
            self.closed.emit()


class FormPanel(FieldForm):
    """All the fields of one block."""

    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session)
        theme.styled(self, "paper")
        self._title, self._area = PlainLabel(bold=True), scroll_area()
        self._accept = button(
            tr("Accept"), lambda: self._change(lambda review, item: spans.accept_items(review, [item]))
        )
        self._remove = button(tr("Remove"), lambda: self._change(form.remove_item))
        self._dosage = button(tr("Add a dosage"), lambda: session.form_wanted.emit("dosages", [], "", self._ids))
        self._related = PlainLabel(tone="quiet", wrap=True)
        self._related.setContentsMargins(theme.MARGIN, 2, theme.MARGIN, 2)
        buttons = (self._accept, self._dosage, self._remove, button(tr("Done"), self.finish))
        self.setLayout(column(row(self._title, STRETCH, *buttons, margin=theme.GAP), self._area, self._related, gap=0))

    def edit(self, section: str, ids: list[str], field: str, drug: list[str]) -> None:
        # An export may have led here for a receiver that is not in use.
        receivers = {each.receiver for each in self._session.current.settings.accounts}
        receivers |= {spec.receiver for spec in REGIONAL_FIELDS[section] if spec.name == field}
        specs = [*FIELDS[section], *(spec for spec in REGIONAL_FIELDS[section] if spec.receiver in receivers)]
        fields = self.begin(section, ids, [spec.name for spec in specs], drug, field)
        for at, (before, spec) in reversed(list(enumerate(pairwise(specs), 1))):
            if spec.receiver != before.receiver:
                fields.insertRow(
                    at, PlainLabel(tr("For {receiver}", receiver=RECEIVERS[spec.receiver].title), bold=True)
                )
        self._area.setWidget(theme.styled(container(fields), "paper"))
        if field in self.editors:  # once it is laid out
            QTimer.singleShot(0, self.editors[field], partial(self._area.ensureWidgetVisible, self.editors[field]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            if not self._unstored:  # else the reason was refused already
                self.store()
            if not self._session.asking:
                self.drop()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.store()
        else:
            super().keyPressEvent(event)

    def _show(self) -> None:
        super()._show()
        if not self.editors:
            return
        item = self.item
        section = SECTION_TITLES[self._section]
        self._title.set_text(item.title or section if item else tr("New: {section}", section=section))
        self._accept.setEnabled(bool(item and self._session.current.open_spans(item)))
        for each, offered in (
            (self._remove, self._section not in SINGLE_SECTIONS),
            (self._dosage, self._section == "drugs"),
        ):
            each.setVisible(offered)
            each.setEnabled(bool(item))
        self._related.set_text(related(item) if item else "")
        self._related.setVisible(self._section == "reactions")
