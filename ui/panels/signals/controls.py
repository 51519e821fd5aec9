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
from resources.translations import tr, tr_context
from ui import theme
from ui.widgets.basic import STRETCH, PlainLabel, column, combo_box, row

_VIEWS = {"open": tr("To look at"), "assessed": tr_context("pairs", "Assessed"), "all": tr("All pairs")}
_BASES = {
    Basis.OWN: tr("Your cases"),
    Basis.POOLED: tr("Yours with background"),
    Basis.BACKGROUND: tr("Background alone"),
}
_LEVELS = {
    Level.PT: tr("By term"),
    Level.HLT: tr("By high-level term"),
    Level.HLGT: tr("By high-level group"),
    Level.SOC: tr("By organ class"),
    Level.SMQ: tr("By SMQ, narrow"),
    Level.SMQ_BROAD: tr("By SMQ, broad"),
}
_SERIOUSNESS = {None: tr("Any seriousness"), True: tr("Serious"), False: tr("Not serious")}
_SEXES = {None: tr("Any sex"), "female": tr("Female"), "male": tr("Male")}
_STRATA = {"age": tr("Age"), "sex": tr("Sex"), "year": tr("Year")}


class SignalControls(QWidget):
    options_changed = Signal()  # which takes a new screening
    view_changed = Signal()

    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        theme.styled(self, "bar")
        self.view, self.words = (
            combo_box(tr("Pairs to list"), _VIEWS),
            QLineEdit(placeholderText=tr("Drug or reaction")),
        )
        self.basis, self.level = combo_box(tr("Reports to count"), _BASES), combo_box(tr("Level"), _LEVELS)
        self.unreviewed = QCheckBox(tr("Include unreviewed"))
        self.since, self.until, self.youngest, self.under = self._fields = [
            QLineEdit(placeholderText=name)
            for name in (tr("Received from"), tr("Received to"), tr("Age from"), tr("Age under"))
        ]
        self.serious, self.sex = combo_box(tr("Seriousness"), _SERIOUSNESS), combo_box(tr("Sex"), _SEXES)
        self.strata = {name: QCheckBox(label) for name, label in _STRATA.items()}
        self.measure = combo_box(
            tr("Measure to plot"), {each: tr("Plot {measure}", measure=each.name) for each in Measure}, Measure.IC
        )
        digit = self.fontMetrics().horizontalAdvance("0")
        for field, width in zip(self._fields, (14, 14, 11, 11), strict=True):
            field.setAccessibleName(field.placeholderText())
            hint = self.fontMetrics().horizontalAdvance(field.placeholderText()) + theme.WIDE
            field.setFixedWidth(max(width * digit, hint))
            field.editingFinished.connect(self.options_changed)
        for box in (self.view, self.basis, self.level, self.serious, self.sex, self.measure):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setFixedWidth(box.sizeHint().width() + theme.GAP)
            shown = box in (self.view, self.measure)
            box.currentIndexChanged.connect(self.view_changed if shown else self.options_changed)
        for tick in (self.unreviewed, *self.strata.values()):
            tick.toggled.connect(self.options_changed)
        self.words.setAccessibleName(tr("Drug or reaction"))
        self.words.setClearButtonEnabled(True)
        self.words.textChanged.connect(self.view_changed)
        first = row(self.view, self.words, self.basis, self.level, self.unreviewed, *buttons, gap=theme.GAP)
        stratify = row(PlainLabel(tr("Stratify by"), "quiet"), *self.strata.values(), gap=theme.MARGIN)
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
        raise UserError(tr("Give an age in years, such as 65 or 0.5."))
    return float(number)
