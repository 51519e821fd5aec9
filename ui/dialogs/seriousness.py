"""Which criterion holds for which reaction."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QGridLayout

from app.case.fields import display_name, display_title
from app.case.model import CRITERIA
from app.review.items import Item
from app.review.serious_signs import is_unassessed
from app.review.verbs import criteria
from inference.text.rule_files import merged
from resources.translations import tr, tr_plural
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, button, container, scroll_area
from ui.widgets.dialog import Dialog

_MOST_NAMED, _NARROWEST = 4, 90
_MOVES = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class SeriousnessGrid(Dialog):
    """The first row is the case as a whole. Ticking it ticks every reaction, but for a death, which may have none."""

    def __init__(self, session: ReviewSession, wanted: str = "") -> None:
        super().__init__(session.window, tr("Seriousness of each reaction"), tr("Confirm"))
        self._session, self._seen = session, (review := session.current)
        self._reactions = review.items["reactions"]
        self.whole = {name: QCheckBox() for name in CRITERIA}
        self.ticks = {name: [QCheckBox() for _ in self._reactions] for name in CRITERIA}
        self._names = {name: display_title(name) for name in CRITERIA}
        words = " ".join(self._names.values()).replace("-", "- ").split()
        grid, width = QGridLayout(), max(_NARROWEST, *map(self.fontMetrics().horizontalAdvance, words))
        grid.setContentsMargins(0, 0, 0, 0)
        headings = QGridLayout()
        headings.setColumnStretch(0, 1)
        grid.addWidget(PlainLabel(tr("The case"), bold=True), 1, 0)
        for line, each in enumerate(self._reactions, 2):
            title = each.title if each.in_case else tr("{reaction} (suggested)", reaction=each.title)
            grid.addWidget(PlainLabel(title, "text" if each.in_case else "quiet"), line, 0)
        for place, (name, criterion) in enumerate(review.criteria.items(), 1):
            heading = PlainLabel(self._names[name], wrap=True, size=0.9)
            heading.setAlignment(Qt.AlignmentFlag.AlignCenter)
            heading.setFixedWidth(width)
            headings.addWidget(heading, 0, place)
            grid.setColumnMinimumWidth(place, width)
            for line, (tick, item) in enumerate(
                zip([self.whole[name], *self.ticks[name]], [None, *self._reactions], strict=True), 1
            ):
                subject = item.title if item else tr("the case")
                tick.setAccessibleName(tr("{name}: {value}", name=display_name(name), value=subject))
                tick.setChecked(
                    any(item is each for each in criterion.reactions) if item else criterion.applies or name == wanted
                )
                tick.clicked.connect(lambda on, name=name, item=item: self._ticked(name, item, on))
                tick.installEventFilter(self)
                grid.addWidget(tick, line, place, Qt.AlignmentFlag.AlignCenter)
        grid.setRowStretch(len(self._reactions) + 2, 1)
        grid.setColumnStretch(0, 1)
        area = scroll_area()
        area.setWidget(container(grid))
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        headings.setContentsMargins(0, 0, area.verticalScrollBar().sizeHint().width(), 0)
        for layout in (grid, headings):
            layout.setSpacing(6)
        everywhere = button(tr("Place on all reactions (A)"), self.place_on_all)
        for key in ("A", *merged("words")["keys"]["A"]):
            QShortcut(QKeySequence(key), self, self.place_on_all)
        self.buttons.addButton(everywhere, QDialogButtonBox.ButtonRole.ActionRole)
        hint = PlainLabel(
            tr("Tick the reactions that each criterion holds for, with the arrows and Space."), "quiet", wrap=True
        )
        unread = tr("Not all of this report was assessed. Read it yourself before you confirm.")
        self.placed = PlainLabel(unread if is_unassessed(review) else "", "warning", wrap=True)
        self.placed.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.present(hint, headings, area, self.placed, size=(860, min(620, 250 + 26 * len(self._reactions))))
        unplaced = [name for name, criterion in review.criteria.items() if criterion.unplaced or name == wanted]
        self._start_at(unplaced[0] if unplaced else CRITERIA[0])

    def submit(self) -> None:
        if self._session.current != self._seen:
            SeriousnessGrid(self._session).refuse(tr("The analysis changed this case meanwhile. Look again."))
            return
        chosen = {
            name: [item for item, tick in zip(self._reactions, ticks, strict=True) if tick.isChecked()]
            if self.whole[name].isChecked()
            else None
            for name, ticks in self.ticks.items()
        }
        self._session.do(criteria.decide(self._session.current, chosen))

    def place_on_all(self) -> None:
        """Each criterion that holds, but for no reaction yet. Whatever is passed over is said."""
        held, said = [name for name, tick in self.whole.items() if tick.isChecked()], []
        for name in held:
            if not any(tick.isChecked() for tick in self.ticks[name]):
                self._place(name, criteria.placeable(self._seen, name))
                said += [tr("Each reaction under Death gets a fatal outcome.")] * (name == "death")
            rows = zip(self._reactions, self.ticks[name], strict=True)
            if len(left := [item.title for item, tick in rows if not tick.isChecked()]) > _MOST_NAMED:
                said.append(
                    tr_plural(
                        "{criterion} is not placed on {n} reaction.",
                        "{criterion} is not placed on {n} reactions.",
                        len(left),
                        criterion=self._names[name],
                    )
                )
            elif left:
                said.append(
                    tr(
                        "{criterion} is not placed on {reactions}.",
                        criterion=self._names[name],
                        reactions=", ".join(left),
                    )
                )
        self.placed.set_text(" ".join(said) if held else tr("Tick a criterion for the case first."))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Qt's own arrows follow the tab order, which in a grid goes the wrong way half the time."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and (move := _MOVES.get(Qt.Key(event.key())))
        ):
            columns = [[self.whole[name], *self.ticks[name]] for name in CRITERIA]
            x, y = next((x, ticks.index(watched)) for x, ticks in enumerate(columns) if watched in ticks)
            columns[(x + move[0]) % len(columns)][(y + move[1]) % len(columns[0])].setFocus(
                Qt.FocusReason.TabFocusReason
            )
            return True
        return False

    def _start_at(self, name: str) -> None:
        (self.ticks[name] or [self.whole[name]])[0].setFocus(Qt.FocusReason.TabFocusReason)

    def _ticked(self, name: str, item: Item | None, on: bool) -> None:
        self.placed.set_text("")
        if item:
            # That one reaction was not fatal does not say that nobody died.
            stays = name == "death" and self.whole[name].isChecked()
            self.whole[name].setChecked(stays or any(tick.isChecked() for tick in self.ticks[name]))
        elif not on or name != "death":
            self._place(name, criteria.placeable(self._seen, name) if on else [])

    def _place(self, name: str, reactions: list[Item]) -> None:
        for item, tick in zip(self._reactions, self.ticks[name], strict=True):
            tick.setChecked(any(item is each for each in reactions))
