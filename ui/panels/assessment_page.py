"""The Assessment tab: the matrix of causality and expectedness, its chosen cell, and the case as a whole."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QSizeF, Qt

from app.case.problems import Problem
from app.review.causality_matrix import Matrix
from app.review.decisions import Change
from app.review.items import Item
from app.review.verbs import causality as verbs
from app.review.verbs.form import set_fields
from resources.translations import tr, tr_plural
from ui import theme
from ui.panels.assessment_lines import case_lines
from ui.panels.case_page import CasePage
from ui.panels.causality_detail import CausalityDetail
from ui.panels.causality_grid import CausalityGrid, result_name
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, column, container, row, scroll_area, tool_button
from ui.widgets.outline import Line, Outline

_KEYS = tr("Enter takes the proposal · Space chooses · E expected · U unexpected · N Naranjo · F French method")


class AssessmentPage(CasePage):
    takes_focus = True

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session, self._number = session, 0
        self.grid, self.detail = CausalityGrid(), CausalityDetail(session, self._take)
        self.take_all = tool_button(session.actions["assess_all"])
        self.empty = PlainLabel(
            tr("Accept a suspect drug and a reaction, and each pair appears here."), "quiet", wrap=True
        )
        self._hint = PlainLabel(_KEYS, "quiet", theme.SMALL, wrap=True)
        self.unplaced, self.outline = _Lines(tr("Assessments in the report")), _Lines(tr("Assessment"))
        heading = row(PlainLabel(tr("Causality and expectedness"), bold=True), STRETCH, self.take_all)
        parts = (heading, self.empty, self.grid, self._hint, self.unplaced, self.detail, self.outline, STRETCH)
        self._scroll = scroll_area()
        page = container(column(*parts, margin=theme.MARGIN, gap=theme.GAP))
        self._scroll.setWidget(theme.styled(page, "paper"))
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self._scroll))
        self.setFocusProxy(self.grid)
        self.grid.selectionModel().currentChanged.connect(self._show_cell)
        for part in (self.grid, self.outline):
            part.addAction(session.actions["left"])
        self.grid.asked.connect(self._asked)

    def refresh(self) -> None:
        review = self._session.current
        matrix, same = Matrix(review), review.number == self._number
        self._number, filled = review.number, bool(matrix.drugs and matrix.reactions)
        for part in (self.grid, self._hint, self.detail):
            part.setVisible(filled)
        self.empty.setVisible(not filled)
        self.setFocusProxy(self.grid if filled else self.outline)
        self.take_all.setEnabled(bool(matrix.open_cells()))
        self.grid.show_matrix(matrix, same)
        self.unplaced.set_lines(self._unplaced(matrix) if filled else ())
        self.unplaced.setVisible(bool(self.unplaced.lines))
        self.outline.set_lines(case_lines(self._session))
        if not same:
            self._scroll.verticalScrollBar().setValue(0)

    def reveal(self, problem: Problem) -> None:
        self.setFocus()

    def _show_cell(self) -> None:
        if cell := self.grid.cell:
            self.detail.show_cell(cell)

    def _asked(self, request: str) -> None:
        detail = self.detail
        handlers: dict[str, Callable[[], object]] = {
            "take": partial(self._take, onward=True),
            "choose": detail.category.showPopup,
            "expected": partial(detail.assess, expected=True),
            "unexpected": partial(detail.assess, expected=False),
            "clear": partial(detail.assess, result=None, expected=None),
            "naranjo": detail.score_naranjo,
            "french": detail.grade_french,
        }
        if self.grid.cell:
            handlers[request]()

    def _take(self, onward: bool = False) -> None:
        """A key goes on to the next open cell, and never replaces a decision on its way."""
        cell, then = self.detail.cell, self._next_open if onward else self.grid.setFocus
        if onward and cell.assessed:
            self._next_open()
        else:
            self._do(verbs.take_proposals(cell.review, [cell], self._session.workspace.reviewer), then)

    def _next_open(self) -> None:
        matrix, at = Matrix(self._session.current), self.grid.currentIndex()
        cells, width = matrix.cells(), len(matrix.drugs)
        order = ((at.row() * width + at.column() + step) % len(cells) for step in range(len(cells)))
        if (place := next((each for each in order if not cells[each].assessed), None)) is not None:
            self.grid.go_to(*divmod(place, width))

    def _unplaced(self, matrix: Matrix) -> Iterator[Line]:
        """What the report says of causality that no cell shows."""
        review = matrix.review
        for item in review.items["assessments"]:
            if not item.in_case and item.value("result"):
                accept = partial(lambda each: self._do(set_fields(review, each, {})), item)
                said = tr("The report seems to say “{result}”.", result=result_name(item.value("result")))
                yield Line(said, note=item.value("statement"), link=tr("Accept"), follow=accept)
        for (each, item), places in matrix.unplaced:
            said = tr("The report says “{result}”, but not of which pair.", result=result_name(each.result))
            place = partial(self._place, matrix, item)
            yield Line(said, "warning", note=each.statement, link=tr("Give it to the chosen cell"), follow=place)
            if len(places) > 1:
                to_all = tr_plural(
                    "Give it to the {n} pair that it may mean", "Give it to all {n} pairs that it may mean", len(places)
                )
                yield Line("", link=to_all, follow=partial(place, places))

    def _place(self, matrix: Matrix, item: Item, places: list[tuple[int, int]] | None = None) -> None:
        at = self.grid.currentIndex()
        self._do(verbs.place_reported(matrix, item, places or [(at.row(), at.column())]))

    def _do(self, change: Change, then: Callable[[], object] = lambda: None) -> None:
        self._session.attempt(lambda: self._session.do(change, then))


class _Lines(Outline):
    """As tall as its lines, since the page scrolls as a whole."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setStyleSheet("border: none")
        self.document().setDocumentMargin(0)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def _fit(self, size: QSizeF) -> None:
        self.setFixedHeight(int(size.height()) + 1)
