"""The two rows of controls that say what is screened."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from app.errors import UserError
from app.operations.find_signals import period
from app.signals.levels import Level
from app.signals.measures import Measure
from app.signals.population import Restriction
from app.signals.screening import Basis, Options
from inference.analysis import DateOrder
from ui import theme
from ui.widgets.basic import STRETCH, PlainLabel, column, combo_box, row

_VIEWS = {"open": "To look at", "assessed": "Assessed", "all": "All pairs"}
_BASES = {Basis.OWN: "Your cases", Basis.POOLED: "Yours with background", Basis.BACKGROUND: "Background alone"}
_LEVELS = {
    Level.PT: "By term",
    Level.HLT: "By high-level term",
    Level.HLGT: "By high-level group",
    Level.SOC: "By organ class",
    Level.SMQ: "By SMQ, narrow",
    Level.SMQ_BROAD: "By SMQ, broad",
}
_SERIOUSNESS = {None: "Any seriousness", True: "Serious", False: "Not serious"}
_SEXES = {None: "Any sex", "female": "Female", "male": "Male"}
_STRATA = {"age": "Age", "sex": "Sex", "year": "Year"}


class SignalControls(QWidget):
    options_changed = Signal()  # which takes a new screening
    view_changed = Signal()

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        theme.styled(self, "bar")
        self.view, self.words = combo_box("Pairs to list", _VIEWS), QLineEdit(placeholderText="Drug or reaction")
        self.basis, self.level = combo_box("Reports to count", _BASES), combo_box("Level", _LEVELS)
        self.unreviewed = QCheckBox("Include unreviewed")
        self.since, self.until, self.youngest, self.under = self._fields = [
            QLineEdit(placeholderText=name) for name in ("Received from", "Received to", "Age from", "Age under")
        ]
        self.serious, self.sex = combo_box("Seriousness", _SERIOUSNESS), combo_box("Sex", _SEXES)
        self.strata = {name: QCheckBox(label) for name, label in _STRATA.items()}
        self.measure = combo_box("Measure to plot", {each: f"Plot {each.name}" for each in Measure}, Measure.IC)
        digit = self.fontMetrics().horizontalAdvance("0")
        for field, width in zip(self._fields, (14, 14, 11, 11), strict=True):
            field.setAccessibleName(field.placeholderText())
            field.setFixedWidth(width * digit)
            field.editingFinished.connect(self.options_changed)
        for box in (self.view, self.basis, self.level, self.serious, self.sex, self.measure):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setFixedWidth(box.sizeHint().width() + theme.GAP)
            shown = box in (self.view, self.measure)
            box.currentIndexChanged.connect(self.view_changed if shown else self.options_changed)
        for tick in (self.unreviewed, *self.strata.values()):
            tick.toggled.connect(self.options_changed)
        self.words.setAccessibleName("Drug or reaction")
        self.words.setClearButtonEnabled(True)
        self.words.textChanged.connect(self.view_changed)
        first = row(self.view, self.words, self.basis, self.level, self.unreviewed, *buttons, gap=theme.GAP)
        stratify = row(PlainLabel("Stratify by", "quiet"), *self.strata.values(), gap=theme.MARGIN)
        stratify.setContentsMargins(theme.MARGIN, 0, 0, 0)
        second = row(*self._fields, self.sex, self.serious, stratify, STRETCH, self.measure, gap=theme.GAP)
        self.setLayout(column(first, second, margin=theme.MARGIN, gap=theme.GAP))

    def options(self, order: DateOrder | None) -> Options:
        days = period(self.since.text(), self.until.text(), order)
        ages = _years(self.youngest.text()), _years(self.under.text())
        return Options(
            self.unreviewed.isChecked(),
            Basis(self.basis.currentData()),
            Level(self.level.currentData()),
            Restriction(*days, self.serious.currentData(), *ages, self.sex.currentData()),
            tuple(name for name, tick in self.strata.items() if tick.isChecked()),
        )


def _years(typed: str) -> float | None:
    if not (number := typed.strip().replace(",", ".")):
        return None
    if not number.replace(".", "", 1).isdecimal():
        raise UserError("Give an age in years, such as 65 or 0.5.")
    return float(number)
