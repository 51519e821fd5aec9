"""One cell of the matrix: what is proposed and why, and what the company and the reporter each say."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from app import assessment
from app.case.fields import RECHALLENGES, display_name
from app.review.causality_matrix import FRENCH, NARANJO, WHO_UMC, Cell
from app.review.decisions import Change
from app.review.verbs import causality as verbs
from app.review.wording import assessor_or_method
from inference.scheme import CATEGORIES
from resources.translations import tr
from ui import theme
from ui.dialogs.causality import FrenchMethodDialog, NaranjoDialog
from ui.panels.causality_grid import EXPECTEDNESS, result_name
from ui.session import ReviewSession
from ui.widgets.basic import STRETCH, PlainLabel, button, column, combo_box, row, snug

_CATEGORIES = {name: result_name(name) for name in CATEGORIES}
_EXPECTED = {value: words for value, (words, _) in EXPECTEDNESS.items()}
_ABATED = {True: tr("abated"), False: tr("did not abate"), None: tr("not known")}
_LABELS = {
    "who_umc": tr("WHO-UMC"),
    "expected": tr("Expected"),
    "reported": tr("Reporter says"),
    "rechallenge": tr("Rechallenge"),
    "naranjo": tr("Naranjo"),
    "french": tr("French method"),
    "onset": tr("Time to onset"),
    "dechallenge": tr("Dechallenge"),
}


class CausalityDetail(QWidget):
    def __init__(self, session: ReviewSession, take: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._cell: Cell | None = None
        self.title = PlainLabel(bold=True)
        self.take = button(tr("Take the proposal"), take, "check")
        self.category = combo_box(tr("WHO-UMC category"), {None: tr("not assessed")} | _CATEGORIES)
        self.expected = combo_box(tr("Expectedness"), {None: tr("not decided")} | _EXPECTED)
        self.rechallenge = combo_box(
            tr("Rechallenge"), {None: tr("not known")} | {n: display_name(n) for n in RECHALLENGES}
        )
        self.reported = combo_box(tr("The reporter's assessment"), {})
        self.naranjo, self.french = button(tr("Score…"), self.score_naranjo), button(tr("Grade…"), self.grade_french)
        self.naranjo.setAccessibleName(tr("Naranjo score"))
        self.french.setAccessibleName(tr("French method"))
        for name, box in (("result", self.category), ("expected", self.expected), ("rechallenge", self.rechallenge)):
            box.activated.connect(partial(self._chosen, name, box))
        self.reported.activated.connect(lambda: self._do(verbs.set_reported(self.cell, self.reported.currentData())))
        controls: dict[str, QWidget | None] = {
            "who_umc": self.category,
            "expected": self.expected,
            "reported": self.reported,
            "rechallenge": self.rechallenge,
            "naranjo": self.naranjo,
            "french": self.french,
            "onset": None,
            "dechallenge": None,
        }
        self.notes = {name: PlainLabel(tone="quiet", size=theme.SMALL, wrap=True) for name in controls}
        self._values = {name: PlainLabel(wrap=True) for name, control in controls.items() if not control}
        grid = QGridLayout()
        grid.setHorizontalSpacing(theme.MARGIN)
        grid.setVerticalSpacing(theme.TIGHT)
        label_width = max(map(self.fontMetrics().horizontalAdvance, _LABELS.values())) + theme.TIGHT
        control_width = max(snug(box).sizeHint().width() for box in (self.category, self.expected, self.rechallenge))
        for place, (name, control) in enumerate(controls.items()):
            label = PlainLabel(_LABELS[name])
            label.setFixedWidth(label_width)
            (control := control or self._values[name]).setFixedWidth(control_width)
            for at, part in enumerate((label, control, self.notes[name])):
                grid.addWidget(part, place, at, Qt.AlignmentFlag(0) if at == 2 else Qt.AlignmentFlag.AlignVCenter)
        grid.setColumnStretch(2, 1)
        self.setLayout(column(row(self.title, STRETCH, self.take), grid, gap=theme.GAP))

    @property
    def cell(self) -> Cell:
        assert self._cell
        return self._cell

    def show_cell(self, cell: Cell) -> None:
        self._cell, pair = cell, cell.proposal
        self.title.set_text(tr("{reaction} with {drug}", reaction=cell.reaction.wording, drug=cell.drug.name))
        self.take.setEnabled(cell.result(WHO_UMC) != pair.who_umc.value)
        rechallenge = held[-1][0].rechallenge if (held := cell.holding("rechallenge")) else None
        own = verbs.reporters_record(cell)
        said = own.value("result") if own else None
        self.reported.clear()
        for key, label in (
            {None: tr("not stated")} | _CATEGORIES | ({said: result_name(said)} if said else {})
        ).items():
            self.reported.addItem(label, key)
        for box, value in (
            (self.category, cell.result(WHO_UMC)),
            (self.expected, cell.expected),
            (self.rechallenge, rechallenge),
            (self.reported, said),
        ):
            box.setCurrentIndex(next((at for at in range(box.count()) if box.itemData(at) == value), 0))
        self._values["onset"].set_text(pair.onset.value or tr("not known"))
        self._values["dechallenge"].set_text(_ABATED[pair.dechallenge.value])
        score, category = assessment.naranjo({key: answer.value for key, answer in pair.naranjo.items()})
        expected = None if pair.expected.value is None else _EXPECTED[pair.expected.value]
        scored, graded = cell.result(NARANJO), cell.result(FRENCH)
        self.naranjo.setText(f"{result_name(scored)}…" if scored else tr("Score…"))
        self.french.setText(f"{graded}…" if graded else tr("Grade…"))
        notes = {
            "who_umc": _proposal(result_name(pair.who_umc.value), pair.who_umc.reason),
            "expected": _proposal(expected if cell.expected is None else None, pair.expected.reason),
            "rechallenge": _proposal(
                None if rechallenge else display_name(pair.rechallenge.value or ""), pair.rechallenge.reason
            ),
            "naranjo": tr("Proposed: {score}, {category}.", score=score, category=display_name(category)),
            "french": tr("It is recorded as the assessor gives it."),
            "reported": _received(cell),
            "onset": pair.onset.reason,
            "dechallenge": pair.dechallenge.reason,
        }
        for name, note in notes.items():
            self.notes[name].set_text(note)

    def assess(self, **typed: object) -> None:
        self._do(verbs.assess(self.cell, self._session.workspace.reviewer, **typed))

    def score_naranjo(self) -> None:
        NaranjoDialog(self._session, self.cell)

    def grade_french(self) -> None:
        FrenchMethodDialog(self._session, self.cell)

    def _chosen(self, name: str, box: QComboBox, _: int) -> None:
        self.assess(**{name: box.currentData()})

    def _do(self, change: Change) -> None:
        self._session.attempt(lambda: self._session.do(change))
        self.show_cell(self.cell)  # a change that was refused, or that waits for its reason, is not shown as made


def _proposal(value: str | None, reason: str) -> str:
    return tr("Proposed: {value}. {reason}", value=value, reason=reason) if value else reason


def _received(cell: Cell) -> str:
    """Every result that came with the report, with whose it is and by which method."""
    lines = []
    for each, _ in cell.reported:
        details = ", ".join(map(assessor_or_method, filter(None, (each.by, each.method))))
        quoted = tr("“{words}”", words=" ".join(each.statement.split())) if each.statement else ""
        lines.append(" ".join(filter(None, (result_name(each.result), details and f"({details})", quoted))))
    return "\n".join(lines) or tr("The report gives no assessment of this pair.")
