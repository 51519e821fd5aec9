"""The two methods that take more than one answer: Naranjo's questions, and the French method's grades."""

from PySide6.QtWidgets import QComboBox, QDialogButtonBox, QGridLayout

from app import assessment
from app.case.fields import display_name
from app.review import naranjo_record
from app.review.causality_matrix import FRENCH, NARANJO, Cell
from app.review.verbs import causality as verbs
from resources.translations import tr, tr_context
from ui import theme
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, button, column, combo_box
from ui.widgets.dialog import Dialog, form

_ANSWERS = {None: tr("unknown"), True: tr("yes"), False: tr("no")}
_GRADES = {
    "chronology": tr("Chronology"),
    "semiology": tr("Semiology"),
    "intrinsic": tr("Intrinsic score"),
    "bibliography": tr("Bibliography"),
}


class NaranjoDialog(Dialog):
    def __init__(self, session: ReviewSession, cell: Cell) -> None:
        super().__init__(session.window, tr("Naranjo's scale"), tr_context("verb", "Record"))
        self._session, self._cell, proposed = session, cell, cell.proposal.naranjo
        record = cell.by_method(NARANJO)
        given = naranjo_record.answers(cell.review, record[1]) if record else {k: a.value for k, a in proposed.items()}
        self.score, grid = PlainLabel(bold=True), QGridLayout()
        self.answers: dict[str, QComboBox] = {}
        for place, (key, question) in enumerate(assessment.NARANJO.items()):
            box = self.answers[key] = combo_box(question.text, _ANSWERS, given.get(key))
            box.setFixedWidth(120)
            box.currentIndexChanged.connect(self._count)
            asked = column(PlainLabel(question.text, wrap=True), gap=0)
            if proposed[key].value is not None:
                asked.addWidget(PlainLabel(proposed[key].reason, "quiet", theme.SMALL, wrap=True))
            grid.addLayout(asked, place, 0)
            grid.addWidget(box, place, 1)
        grid.setVerticalSpacing(theme.TIGHT)
        grid.setColumnStretch(0, 1)
        if record:
            remove = button(tr("Remove the score"), lambda: self.attempt(lambda: self._record(None)))
            self.buttons.addButton(remove, QDialogButtonBox.ButtonRole.ResetRole)
        self._count()
        self.present(_heading(cell), grid, self.score, size=(680, 0))

    def submit(self) -> None:
        self._record(self._given())

    def _record(self, answers: dict[str, bool | None] | None) -> None:
        self._session.do(verbs.score_naranjo(self._cell, self._session.workspace.reviewer, answers))

    def _given(self) -> dict[str, bool | None]:
        return {key: box.currentData() for key, box in self.answers.items()}

    def _count(self) -> None:
        score, category = assessment.naranjo(self._given())
        self.score.set_text(tr("Score {score}: {category}", score=score, category=display_name(category)))


class FrenchMethodDialog(Dialog):
    def __init__(self, session: ReviewSession, cell: Cell) -> None:
        super().__init__(session.window, tr("French imputability method"), tr_context("verb", "Record"))
        self._session, self._cell = session, cell
        self.whose = combo_box(tr("Assessed by"), {False: tr("the company"), True: tr("the reporter")})
        self.grades = {
            name: combo_box(_GRADES[name], {None: tr("not given")} | {grade: grade for grade in grades})
            for name, grades in verbs.FRENCH_GRADES.items()
        }
        self.whose.currentIndexChanged.connect(self._show)
        self._show()
        hint = tr(
            "The grades are recorded as given, under this method. None is worked out or turned into WHO-UMC's terms."
        )
        rows = form((tr("Assessed by"), self.whose), *((_GRADES[name], box) for name, box in self.grades.items()))
        self.present(_heading(cell), rows, PlainLabel(hint, "quiet", wrap=True))

    def submit(self) -> None:
        grades, reviewer = [box.currentData() for box in self.grades.values()], self._session.workspace.reviewer
        self._session.do(verbs.grade_french(self._cell, reviewer, grades, self.whose.currentData()))

    def _show(self) -> None:
        theirs = verbs.reporters_record(self._cell, french=True)
        result = (theirs and theirs.value("result")) if self.whose.currentData() else self._cell.result(FRENCH)
        for box in self.grades.values():
            box.setCurrentIndex(max((0, *map(box.findData, (result or "").split()))))


def _heading(cell: Cell) -> PlainLabel:
    pair = tr("{reaction} with {drug}", reaction=cell.reaction.wording, drug=cell.drug.name)
    return PlainLabel(pair, bold=True, size=theme.HEADING)
