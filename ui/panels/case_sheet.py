"""The case as a sheet that is edited in place. A selected cell lights its words, and selected words their cell."""

from collections.abc import Callable, Hashable
from functools import partial

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QWidget

from app.case.fields import FIELD_BY_NAME, Value, display_title
from app.case.states import Stage
from app.review.decisions import Change
from app.review.items import Item
from app.review.reviewed_spans import ReviewedSpan
from app.review.state import Review
from app.review.verbs import criteria, form, spans
from app.review.wording import spoken
from resources.translations import tr
from ui.dialogs.coding import pick_code
from ui.panels.case_rows import ASIDE, SERIOUSNESS, Choice, Field, Mention, RowKey, Serious, case_rows, trace_of
from ui.panels.row_actions import row_menu
from ui.session import ReviewSession
from ui.widgets.sheet import Position, Sheet
from ui.widgets.sheet_layout import SheetRow


class CaseSheet(Sheet):
    """While a case is open, a row that has gone leaves a trace in its place."""

    editor_wanted = Signal(Field)

    def __init__(self, session: ReviewSession) -> None:
        super().__init__(tr("Case"))
        self._session, self._revision, self._stage = session, 0, Stage.WAITING
        self._gone: dict[Hashable, SheetRow] = {}  # as they last were
        self._leading = False  # the selection comes from here
        self.chosen.connect(self._select)
        self.opened.connect(lambda: self._attempt(self._open))
        self.pressed_button.connect(lambda at, name: self._attempt(partial(self._press, at, name)))
        self.menu_wanted.connect(lambda point: self._attempt(partial(self._offer, point)))
        session.opened.connect(self.forget)
        session.selected.connect(self._follow)

    def refresh(self) -> None:
        review = self._session.current
        if review.stage != self._stage:  # a new analysis moves everything anyway
            self.let_rows_shrink()
        self.set_rows(self._among_earlier(review, case_rows(review, self._session.confident)))
        self._revision, self._stage = review.revision, review.stage
        if not self.position:
            self._follow()

    def find_field(self, item: Item, name: str) -> Position | None:
        ids = set(item.ids)
        return self._find(lambda key: isinstance(key, Field) and name in key.names and not ids.isdisjoint(key.ids))

    def find_choice(self, item: Item, name: str) -> Position | None:
        return self._find(
            lambda key: isinstance(key, Choice) and key.field == Field(item.section, (*item.ids,), (name,))
        )

    def find_new(self, section: str) -> Position | None:
        return self._find(lambda key: isinstance(key, Field) and (key.section, key.ids) == (section, ()))

    def go_to(self, position: Position) -> None:
        self.setFocus()
        self._move_to(position)

    def event(self, event: QEvent) -> bool:
        """Delete on a value empties that value. Only on a row's name does it reject the row."""
        if (
            isinstance(event, QKeyEvent)
            and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
            and self.cell
            and isinstance(key := self.cell.key, Field)
            and key.names
            and "name" not in key.names
        ):
            if event.type() == QEvent.Type.KeyPress and self.cell.text:
                self._attempt(partial(self._set, key, None))
            event.accept()
            return True
        return super().event(event)

    def _find(self, wanted: Callable[[object], bool]) -> Position | None:
        places = ((at, place, cell) for at, row in enumerate(self.rows) for place, cell in enumerate(row.cells))
        return next(((at, place) for at, place, cell in places if wanted(cell.key)), None)

    def _among_earlier(self, review: Review, rows: list[SheetRow]) -> list[SheetRow]:
        """These rows, and after each those that have gone from there."""
        position = {row.key: at for at, row in enumerate(rows)}
        gone: dict[int, list[SheetRow]] = {}
        last = 0
        for old in self.rows:
            assert isinstance(old.key, RowKey)
            if old.key in position:
                last = position[old.key]
            # A new analysis only replaces suggestions.
            elif old.key in self._gone or (review.revision != self._revision and old.key.section != ASIDE):
                gone.setdefault(last, []).append(self._gone.get(old.key, old))
        self._gone = {old.key: old for each in gone.values() for old in each}
        gone = {at: [trace_of(review, old) for old in each] for at, each in gone.items()}
        return [each for at, row in enumerate(rows) for each in (row, *gone.get(at, ()))]

    def _item_at(self, at: int) -> Item | None:
        row = self.rows[at]
        return (
            self._session.current.item([row.key.id])
            if isinstance(row.key, RowKey) and row.key not in self._gone
            else None
        )

    def _spans_of(self, key: object) -> list[ReviewedSpan]:
        field = key.field if isinstance(key, Choice) else key
        if not isinstance(field, Field) or not (item := self._session.current.item(list(field.ids))):
            return []
        entries = [item.entries[name] for name in field.names if name in item.entries]
        sides = [side for entry in entries for side in (entry, entry.conflict, *entry.others) if side]
        sides = [side for side in sides if side.value == key.value] if isinstance(key, Choice) else sides
        return [*item.mentions * ("name" in field.names), *(span for side in sides for span in side.spans)]

    def _select(self) -> None:
        assert self.position and self.cell
        session, key, item = self._session, self.cell.key, self._item_at(self.position[0])
        review, self._leading = session.current, True
        if isinstance(key, Mention):
            session.select(review.spans.by_id.get(key.span))
        elif isinstance(key, Serious):
            session.select(item=item, highlighted=_evidence(review, key.criterion))
        else:
            lit = self._spans_of(key)
            session.select(next(iter(lit), None), item, [(span.entity.start, span.entity.end) for span in lit])
        self._leading = False

    def _follow(self) -> None:
        session, found = self._session, None
        if self._leading or not session.review:
            return
        item, span = session.item, None if session.item_chosen else session.span
        if span:
            folded = session.review.folded_of(span)
            found = self._find(lambda key: key == Mention((folded.mentions[0] if folded else span).id))
            found = found or self._find(lambda key: span in self._spans_of(key))
        if item and not found:
            key = self.cell and self.cell.key
            in_its_cell = isinstance(key, Field) and item.ids[0] in key.ids  # a regimen shares its drug's row
            if in_its_cell or (self.position and self._item_at(self.position[0]) is item):
                return
            found = self._find(lambda key: isinstance(key, Field) and item.ids[0] in key.ids)
        self.choose(found)

    def _attempt(self, act: Callable[[], object]) -> None:
        if self._session.commit_edits():
            self._session.attempt(act)

    def _open(self) -> None:
        if not (self.position and self.cell):
            return
        session, key = self._session, self.cell.key
        below = self.viewport().mapToGlobal(self.area_of(self.position).bottomLeft() + QPoint(0, 2))
        if isinstance(key, Choice):
            self._set(key.field, key.value)
        elif isinstance(key, Mention):
            self._offer(below)
        elif isinstance(key, Serious):
            self._open_seriousness(key, below)
        elif isinstance(key, Field) and not key.names:
            session.form_wanted.emit(key.section, list(key.ids), "", [])
        elif isinstance(key, Field):
            item, spec = session.current.item(list(key.ids)), FIELD_BY_NAME[key.section][key.names[0]]
            if item and spec.kind == "code":
                pick_code(session, item, spec.name)
            elif item and self.cell.kind == "choice":
                menu = _Options(self)
                values: tuple[Value, ...] = spec.choices or (True, False)
                for value in (*values, None):
                    words = spoken(spec, value) or tr("leave empty")
                    words = words[0].upper() + words[1:]  # the rest may hold a name
                    self._add_option(menu, words, value == item.value(spec.name), partial(self._set, key, value))
                _pop_up(menu, below)
            else:
                self.editor_wanted.emit(key)

    def _open_seriousness(self, key: Serious, below: QPoint) -> None:
        session, review = self._session, self._session.current
        if item := review.item(list(key.ids)):
            menu = _Options(self)
            for name, criterion in review.criteria.items():
                held = any(item is each for each in criterion.reactions)
                act = partial(self._do, partial(criteria.toggle, review, name, item))
                self._add_option(menu, display_title(name), held, act)
            _pop_up(menu, below)
        elif key.criterion in review.criteria:
            on, reactions = not review.criteria[key.criterion].applies, review.items["reactions"]
            if on and (len(reactions) != 1 or key.criterion == "death"):
                session.seriousness_wanted.emit(key.criterion)
            else:
                session.do(criteria.decide(review, {key.criterion: reactions if on else None}))
        elif not key.criterion:
            session.seriousness_wanted.emit("")

    def _add_option(self, menu: QMenu, words: str, chosen: bool, act: Callable[[], object]) -> None:
        action = menu.addAction(f"&{words}", partial(self._session.attempt, act))
        action.setCheckable(True)
        action.setChecked(chosen)

    def _do(self, change: Callable[[], Change]) -> None:
        self._session.do(change())

    def _set(self, field: Field, value: Value) -> None:
        review = self._session.current
        if item := review.item(list(field.ids)):
            self._session.do(form.set_fields(review, item, dict.fromkeys(field.names, value), accept_rest=False))

    def _press(self, at: int, name: str) -> None:
        session, item = self._session, self._item_at(at)
        if self.rows[at].key == RowKey(SERIOUSNESS, SERIOUSNESS):
            session.actions["seriousness" if name == "check" else "grid"].trigger()
        elif item and name == "check":
            session.do(spans.accept_items(session.current, [item]))
        elif item and name == "x":
            session.do((spans.reject_open if item.in_case else form.remove_item)(session.current, item))
        else:
            self._move_to((at, 0), scroll=False)
            if name == "plus":
                self._open()
            else:
                self._offer(self.viewport().mapToGlobal(self.area_of((at, name)).bottomLeft()))

    def _offer(self, point: QPoint) -> None:
        if self._session.item or self._session.span:
            row_menu(self._session, self).popup(point)


class _Options(QMenu):
    """It keeps its keys, or the R of Recovered would be the command that rejects the row."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.aboutToHide.connect(self.deleteLater)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)


def _pop_up(menu: QMenu, point: QPoint) -> None:
    """On the first option, or on the present value, so that Return alone changes nothing that was known."""
    menu.popup(point)
    known = [each for each in menu.actions()[:-1] if each.isChecked()]
    menu.setActiveAction((known or menu.actions())[0])


def _evidence(review: Review, name: str) -> tuple[tuple[int, int], ...]:
    if criterion := review.criteria.get(name):
        return (*criterion.evidence, *((prompt.start, prompt.end) for prompt in criterion.set_aside))
    return tuple(review.triage.outcomes[name].evidence) if review.triage and name else ()
